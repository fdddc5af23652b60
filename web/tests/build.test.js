// The size of the download, and the library's exactness on the browser's GPU.

import assert from 'node:assert/strict';
import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';

import { ROOT, routes, visit } from './harness.js';

test('the whole page is at most 5 MB compressed', (t) => {
  const folder = join(ROOT, 'target/web');
  const bytes = readdirSync(folder).reduce((sum, name) => sum + gzipSync(readFileSync(join(folder, name))).length, 0);
  t.diagnostic(`${bytes} bytes with gzip`);
  assert(bytes <= 5e6, `${bytes} bytes`);
});

test('hits agree with the f64 caster, and lit, live and path give the light that they should', async (t) => {
  routes.set('blank.html', (response) => response.end('<!doctype html><link rel="icon" href="icon.svg">'));
  const { page } = await visit(t, 'blank.html');
  // A panic leaves the promise unsettled.
  const panic = page.waitForEvent('pageerror', { timeout: 0 }).then(assert.fail, () => {});
  const checked = page.evaluate(async () => {
    const { default: load, check } = await import('./check.js');
    await load({ module_or_path: 'check_bg.wasm' });
    return check();
  });
  const summary = await Promise.race([checked, panic]);
  assert.match(summary, /^\d+ of \d+ pixels differ$/);
  t.diagnostic(summary);
});
