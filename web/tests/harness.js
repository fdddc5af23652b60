// A plain static server for target/web, and headless Chromium on its software GPU.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { delimiter, extname, join } from 'node:path';
import { after } from 'node:test';
import { fileURLToPath } from 'node:url';

import { chromium } from 'playwright-core';
import { PNG } from 'pngjs';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const SCRATCH = mkdtempSync(join(tmpdir(), 'voxcast-web-'));
export const PATIENCE = 240_000;

const TYPES = { '.html': 'text/html', '.js': 'text/javascript', '.css': 'text/css', '.svg': 'image/svg+xml' };
const FOLDERS = ['target/web', 'target/web-build/check', 'assets'].map((it) => join(ROOT, it)).concat(SCRATCH);
const QUIET = ['--disable-quic', '--no-first-run', '--disable-background-networking', '--disable-component-update'];
const SWIFTSHADER = [
  '--enable-unsafe-webgpu',
  '--enable-features=Vulkan',
  '--use-vulkan=swiftshader',
  '--use-angle=swiftshader',
];

/** Tests may add answers of their own, by path. */
export const routes = new Map();

const server = createServer((request, response) => {
  const name = decodeURIComponent(new URL(request.url, 'http://localhost').pathname).slice(1) || 'index.html';
  if (routes.has(name)) {
    return routes.get(name)(response);
  }
  const path = FOLDERS.map((folder) => join(folder, name)).find(existsSync);
  if (!path) {
    return response.writeHead(404).end();
  }
  response.setHeader('Content-Type', TYPES[extname(name)] ?? 'application/octet-stream');
  response.end(readFileSync(path));
});
await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
export const SITE = `http://localhost:${server.address().port}`;

after(() => {
  server.closeAllConnections();
  server.close();
  rmSync(SCRATCH, { recursive: true });
});

function findChromium() {
  const names = ['chromium', 'chromium-browser', 'google-chrome'];
  const paths = names.flatMap((name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name)));
  const found = process.env.VOXCAST_CHROMIUM ?? paths.find(existsSync);
  assert(found, 'these tests need Chromium on the PATH, or its path in VOXCAST_CHROMIUM');
  return found;
}

/** Opens an address in a browser of its own. The test fails if the console has an error that is not `expected`. */
export async function visit(test, address, { hasGpu = true, flags = [], expected, prepare, ...options } = {}) {
  const browser = await chromium.launch({
    executablePath: findChromium(),
    args: [...QUIET, ...flags, ...(hasGpu ? SWIFTSHADER : [])],
  });
  const page = await browser.newPage({ viewport: { width: 800, height: 480 }, ...options });
  page.setDefaultTimeout(PATIENCE);
  const errors = [];
  const warnings = [];
  page.on('console', (message) => ({ error: errors, warning: warnings })[message.type()]?.push(message.text()));
  page.on('pageerror', (error) => errors.push(`${error}`));
  test.after(async () => {
    await browser.close();
    assert.deepEqual(
      errors.filter((error) => !expected?.test(error)),
      [],
    );
  });
  await prepare?.(page);
  await page.goto(`${SITE}/${address}`);
  return { page, warnings };
}

/** Tries `check` until it stops throwing. The viewer answers in its own time. */
export async function eventually(check) {
  for (const deadline = Date.now() + PATIENCE; ; await new Promise((resolve) => setTimeout(resolve, 200))) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) {
        throw error;
      }
    }
  }
}

/** The page's pixels, once the viewer has nothing more to draw and they pass `check`. */
export function pictureAtRest(page, check = () => {}) {
  return eventually(async () => {
    await page.waitForSelector('#picture[aria-busy=false]');
    const picture = PNG.sync.read(await page.screenshot());
    assert.equal(difference(picture, PNG.sync.read(await page.screenshot())), 0);
    check(picture);
    return picture;
  });
}

export function titleIs(page, title) {
  return eventually(async () => assert.equal(await page.title(), title));
}

function* pixels({ data }) {
  for (let index = 0; index < data.length; index += 4) {
    yield data.subarray(index, index + 3);
  }
}

/** The share of a picture's pixels that pass a test of their red, green and blue. */
export function share(picture, passes) {
  return [...pixels(picture)].filter((pixel) => passes(...pixel)).length / (picture.width * picture.height);
}

/** The share of pixels that differ by more than a few levels. */
export function difference(a, b) {
  assert.deepEqual([a.width, a.height], [b.width, b.height]);
  const others = pixels(b);
  const differs = (pixel, other) => pixel.some((level, channel) => Math.abs(level - other[channel]) > 8);
  return [...pixels(a)].filter((pixel) => differs(pixel, others.next().value)).length / (a.width * a.height);
}

/** Does something that starts a download, and returns where that lies. */
export async function downloadOf(page, act) {
  const [download] = await Promise.all([page.waitForEvent('download'), act()]);
  const path = join(SCRATCH, download.suggestedFilename());
  await download.saveAs(path);
  return path;
}

/** Runs the native command, which `cargo test` has built. */
export function voxcast(...words) {
  return execFileSync(join(ROOT, 'target/debug/voxcast'), words, { encoding: 'utf8', cwd: SCRATCH });
}
