import { expect, test } from 'vitest';
import { browsing } from '../../src/features/browser/gate.ts';
import { AUTO, FULL, READ_ONLY, setUpPolicy } from './support.ts';

const SHOP = 'https://shop.test';
const LOCAL = 'http://localhost:3000';
const allow = (rule) => ({ allow: [rule] });

test.each([
  [{}, SHOP, 'look', AUTO, 'ask'],
  [{}, SHOP, 'load', AUTO, 'allow'],
  [{}, LOCAL, 'load', AUTO, 'ask'],
  [{}, SHOP, 'submit', FULL, 'allow'],
  [allow('site: shop.test'), SHOP, 'act', AUTO, 'allow'],
  [allow('site: shop.test'), SHOP, 'submit', AUTO, 'ask'],
  [allow('site: shop.test'), SHOP, 'look', READ_ONLY, 'allow'],
  [allow('site: shop.test'), SHOP, 'act', READ_ONLY, 'deny'],
  [allow('site: shop.test'), 'https://myshop.test', 'look', AUTO, 'ask'],
  [allow('site: shop.test:443'), `${SHOP}:8443`, 'look', AUTO, 'ask'],
  [allow('site: *.shop.test'), 'https://eu.shop.test', 'look', AUTO, 'allow'],
  [allow('site: localhost:3000'), LOCAL, 'act', AUTO, 'allow'],
  [allow('site: localhost:3000'), 'http://localhost:3001', 'look', AUTO, 'ask'],
  [allow('site: *'), LOCAL, 'look', AUTO, 'ask'],
  [allow('host: shop.test'), SHOP, 'look', AUTO, 'ask'],
  [{ ...allow('site: shop.test'), deny: ['host: shop.test'] }, SHOP, 'load', FULL, 'deny'],
  [{ deny: ['site: shop.test'] }, SHOP, 'look', FULL, 'deny'],
])('with %j, %s to %s in %j: %s', async (rules, url, does, mode, verdict) => {
  const { policy } = setUpPolicy({ rules });
  expect(await policy.decide([browsing(new URL(url), does)], mode)).toMatchObject({ verdict });
});
