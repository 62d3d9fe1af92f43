// An OAuth server with the routes of ChatGPT's. It checks PKCE, and a refresh token that is used twice ends the sign-in.
import { createHash, randomUUID } from 'node:crypto';
import { text } from 'node:stream/consumers';
import { serve } from '../providers/servers.ts';

const challengeOf = (verifier) => createHash('sha256').update(verifier).digest('base64url');
const part = (json) => Buffer.from(JSON.stringify(json)).toString('base64url');

/** `lives` are the seconds that the next access tokens last. `beforeRefresh` may wait, or give a status to fail with. */
export async function startIssuer(lives = []) {
  const codes = new Map();
  const issuer = { url: '', issued: [], refreshes: 0, polls: 0, isRevoked: false, beforeRefresh: undefined };

  function grantCode(code_challenge, redirect_uri) {
    const code = randomUUID();
    codes.set(code, { code_challenge, redirect_uri });
    return code;
  }

  function issue() {
    const claims = {
      jti: randomUUID(),
      'https://api.openai.com/auth': { chatgpt_account_id: 'account-7' },
      'https://api.openai.com/profile': { email: 'me@example.com' },
    };
    const access_token = `${part({ alg: 'none' })}.${part(claims)}.made-up`;
    issuer.issued.push({ access_token, refresh_token: `rt-${randomUUID()}`, expires_in: lives.shift() ?? 3600 });
    return [200, issuer.issued.at(-1)];
  }

  async function token(fields, isForm) {
    if (fields.grant_type === 'authorization_code' && isForm) {
      const known = codes.get(fields.code);
      codes.delete(fields.code);
      const isProved = known?.code_challenge === challengeOf(fields.code_verifier);
      return isProved && known.redirect_uri === fields.redirect_uri ? issue() : [400, { error: 'invalid_grant' }];
    }
    issuer.refreshes++;
    const status = await issuer.beforeRefresh?.();
    if (status) return [status, {}];
    issuer.isRevoked ||= fields.refresh_token !== issuer.issued.at(-1).refresh_token;
    const error = { code: 'refresh_token_reused', message: `${fields.refresh_token} has been used.` };
    return issuer.isRevoked ? [401, { error }] : issue();
  }

  const routes = {
    '/oauth/token': token,
    '/oauth/revoke'(fields) {
      issuer.isRevoked = fields.token === issuer.issued.at(-1).refresh_token;
      return [200, {}];
    },
    '/api/accounts/deviceauth/usercode': () => [
      200,
      { device_auth_id: 'd1', user_code: 'ABCD-1234', interval: '0.01' },
    ],
    '/api/accounts/deviceauth/token'({ device_auth_id, user_code }) {
      if (++issuer.polls < 3 || device_auth_id !== 'd1' || user_code !== 'ABCD-1234') return [403, {}];
      const code_verifier = randomUUID();
      const authorization_code = grantCode(challengeOf(code_verifier), `${issuer.url}/deviceauth/callback`);
      return [200, { authorization_code, code_verifier }];
    },
  };

  const { url } = await serve(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, issuer.url);
    const query = Object.fromEntries(searchParams);
    if (pathname === '/oauth/authorize' && query.code_challenge_method === 'S256' && query.client_id) {
      const back = new URLSearchParams({
        code: grantCode(query.code_challenge, query.redirect_uri),
        state: query.state,
      });
      return response.writeHead(302, { location: `${query.redirect_uri}?${back}` }).end();
    }
    const body = await text(request);
    const isForm = request.headers['content-type'] !== 'application/json';
    const fields = isForm ? Object.fromEntries(new URLSearchParams(body)) : JSON.parse(body);
    const [status, json] = (await routes[pathname]?.(fields, isForm)) ?? [404, {}];
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(json));
  });
  return Object.assign(issuer, { url });
}
