// What the page says when it cannot go on.

import assert from 'node:assert/strict';
import { readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { ROOT, SCRATCH, SITE, downloadOf, eventually, routes, titleIs, visit, voxcast } from './harness.js';

const LIGHTHOUSE = join(ROOT, 'assets/lighthouse.vox');
const MARKUP = '<img src=x onerror=alert(1)>';

const cardSays = (page, words) => eventually(async () => assert.match(await page.innerText('#card'), words));

test('with no WebGPU it says what to do', async (t) => {
  const { page } = await visit(t, '', { hasGpu: false });
  await cardSays(page, /needs WebGPU.*found no GPU.*graphics acceleration/s);
});

test('a failed download is explained, and its address stays text', async (t) => {
  // The browser itself reports each request that fails.
  const { page } = await visit(t, `?file=${encodeURIComponent(MARKUP)}`, { expected: /^Failed to load resource/ });
  await cardSays(page, /could not be downloaded.*<img src=x onerror=alert\(1\)>: the server answered 404.*Check/s);
  assert.equal(await page.locator('img').count(), 0);

  routes.set('cut.vox', (response) =>
    response.writeHead(200, { 'Content-Length': 9000 }).write('VOX ', () => response.destroy()),
  );
  await page.goto(`${SITE}/?file=cut.vox`);
  await cardSays(page, /cut.vox: no whole answer came/);

  routes.set('huge.vox', (response) => response.writeHead(200, { 'Content-Length': 5e9 }).write('VOX '));
  await page.goto(`${SITE}/?file=huge.vox`);
  await cardSays(page, /huge.vox: too large for the page's memory: at least 5,000 MB, and the limit is 537 MB/);
});

test('a bad or oversized file is refused with the cause, and another can be opened', async (t) => {
  writeFileSync(join(SCRATCH, 'bad.vox'), readFileSync(LIGHTHOUSE).subarray(0, 1000));
  const { page } = await visit(t, '?file=bad.vox&mode=albedo');
  await cardSays(page, /could not be opened.*bad.vox: the file is damaged/s);

  const huge = join(SCRATCH, 'huge.vxc');
  writeFileSync(huge, '');
  truncateSync(huge, 5e9);
  await page.setInputFiles('#files', huge);
  await cardSays(
    page,
    /huge.vxc: too large: at least 5000000000 bytes .* the page's memory, and the limit is 536870912/,
  );

  await page.setInputFiles('#files', { name: `${MARKUP}.vox`, mimeType: '', buffer: readFileSync(LIGHTHOUSE) });
  await titleIs(page, `${MARKUP}.vox - voxcast`);
  assert.equal(await page.isVisible('#card'), false);
});

test('a file that fills the memory is named, with the size', async (t) => {
  voxcast('generate', '--size', '1024,256,1024', '-o', 'land.vxc');
  const { page } = await visit(t, '?file=land.vxc', { flags: ['--js-flags=--wasm-max-mem-pages=384'] });
  await cardSays(page, /memory is full.*Opening land.vxc needed more than the \d+ MB/s);
});

test('when the GPU is gone for good, the unsaved edits can be downloaded', async (t) => {
  const { page } = await visit(t, '?file=lighthouse.vox&mode=albedo');
  await titleIs(page, 'lighthouse.vox - voxcast');
  await page.keyboard.press('x');
  await eventually(async () => {
    await page.mouse.click(264, 300);
    await page.waitForTimeout(1000);
    assert.equal(await page.title(), 'lighthouse.vox* - voxcast');
  });
  await page.workers()[0].evaluate(() => {
    navigator.gpu.requestAdapter = async () => null;
    GPUDevice.prototype.createCommandEncoder = new Proxy(GPUDevice.prototype.createCommandEncoder, {
      apply: (create, device, words) => (device.destroy(), create.apply(device, words)),
    });
  });
  await page.mouse.move(200, 200);
  await cardSays(page, /The GPU keeps failing.*restart the browser/s);
  const rescued = await downloadOf(page, () => page.click('text=Download your unsaved edits'));
  const [before, after] = [LIGHTHOUSE, rescued].map((path) => JSON.parse(voxcast('info', '--json', path)).solid_voxels);
  assert(after < before && after > before - 100, `${after} of ${before} voxels`);
});
