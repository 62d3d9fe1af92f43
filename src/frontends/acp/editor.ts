import type { AgentContext, ClientCapabilities } from '@agentclientprotocol/sdk';

/** The client, as one session speaks to it. */
export interface Editor {
  client: AgentContext;
  capabilities: ClientCapabilities;
  /** The session's folder as the editor names it, links and all. */
  cwd: string;
}
