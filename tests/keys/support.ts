import { setUp } from '../support/cli.ts';
import { writeFiles } from '../support/folders.ts';
import { startIssuer } from './issuer.ts';

export const STORED = 'made-up-stored-key-0123456789';
const NO_QUICK_START = { API_KEY: undefined, BASE_URL: undefined, MODEL: undefined };

/** A world whose model belongs to the provider `office`, which wants a key and has none yet. */
export async function office({ env = {}, ...options } = {}) {
  const world = await setUp({ ...options, env: { ...NO_QUICK_START, ...env } });
  const provider = `[providers.office]\nbase_url = "${world.model.url}/v1"\napi_key_env = "OFFICE_KEY"\n`;
  writeFiles(world.home, { 'config.toml': `model = "office:test-model"\n${provider}` });
  return {
    ...world,
    logIn: (key = STORED, extra = {}) => world.run(['login', 'office'], { stdin: key, env: extra }),
    /** The key that one task sends. */
    async keySent(extra = {}) {
      world.model.steps.push({ text: 'Hello.' });
      const { code, stderr } = await world.run(['exec', 'hi'], { env: extra });
      if (code !== 0) throw new Error(stderr);
      return world.model.requests.at(-1).headers.authorization?.replace('Bearer ', '');
    },
  };
}

/** A world that has signed in to `chatgpt`, whose issuer and model are scripted. */
export async function signedIn({ lives = [], env = {}, ...options } = {}) {
  const issuer = await startIssuer(lives);
  const world = await setUp({ ...options, env: { ...NO_QUICK_START, OXBOW_SIGN_IN_URL: issuer.url, ...env } });
  writeFiles(world.home, { 'config.toml': `[providers.chatgpt]\nbase_url = "${world.model.url}/backend-api/codex"\n` });
  const login = await world.run(['login', '--device-code']);
  /** For each request to the model, the number of the access token that it had. */
  const tokensSent = () =>
    world.model.requests.map(({ headers }) =>
      issuer.issued.findIndex(({ access_token }) => headers.authorization === `Bearer ${access_token}`),
    );
  return { ...world, issuer, login, tokensSent };
}
