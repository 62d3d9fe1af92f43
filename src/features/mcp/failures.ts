import { ExpectedError } from '../../core/errors.ts';

/** The server wants a sign-in that Oxbow does not have. */
export class LoginNeeded extends ExpectedError {}

/** The server has forgotten the session, and so has not run the request. */
export class SessionLost extends ExpectedError {}
