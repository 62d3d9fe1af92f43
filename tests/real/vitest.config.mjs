import base from '../../vitest.config.mjs';

export default {
  ...base,
  test: {
    include: ['tests/real/**/*.test.ts'],
    env: base.test.env,
    // A model takes every core. Only a hung test reaches the time limits.
    fileParallelism: false,
    testTimeout: 900_000,
    hookTimeout: 900_000,
  },
};
