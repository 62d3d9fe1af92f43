import { branch } from './branch.ts';
import { commit } from './commit.ts';
import { fetch, pull } from './pull.ts';
import { pr } from './pull-request.ts';
import { push } from './push.ts';
import { review } from './review.ts';

export const FLOWS = { branch, commit, fetch, pr, pull, push, review };
