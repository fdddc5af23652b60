// The real page, used as a person would.

import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { test } from 'node:test';

import { PNG } from 'pngjs';

import {
  ROOT,
  SCRATCH,
  difference,
  downloadOf,
  eventually,
  pictureAtRest,
  share,
  titleIs,
  visit,
  voxcast,
} from './harness.js';

const LIGHTHOUSE = join(ROOT, 'assets/lighthouse.vox');
const isRed = (red, green, blue) => red > 1.6 * green && red > 1.6 * blue && red > 90;
const showsTheLighthouse = (picture) => assert(share(picture, isRed) > 0.003);
const voxelsOf = (path) => JSON.parse(voxcast('info', '--json', path)).solid_voxels;

async function drag(page, [x, y], [right, down]) {
  await page.mouse.move(x, y);
  await page.mouse.down();
  await page.mouse.move(x + right, y + down, { steps: 4 });
  await page.mouse.up();
  await page.mouse.move(400, 470);
}

async function drop(page, paths) {
  const files = paths.map((path) => [basename(path), [...readFileSync(path)]]);
  const dataTransfer = await page.evaluateHandle((files) => {
    const transfer = new DataTransfer();
    files.forEach(([name, bytes]) => transfer.items.add(new File([new Uint8Array(bytes)], name)));
    return transfer;
  }, files);
  await page.dispatchEvent('#picture', 'drop', { dataTransfer });
}

test('a file is opened, orbited, edited, undone and saved', async (t) => {
  const requests = [];
  const { page } = await visit(t, '?mode=albedo');
  // A browser shows its dialog only within seconds of the key, which a software GPU may take to compile a shader.
  await pictureAtRest(page);
  page.on('request', (request) => request.url().startsWith('blob:') || requests.push(request.url()));
  const [chooser] = await Promise.all([page.waitForEvent('filechooser'), page.keyboard.press('Control+o')]);
  await chooser.setFiles(LIGHTHOUSE);
  await titleIs(page, 'lighthouse.vox - voxcast');
  const opened = await pictureAtRest(page, showsTheLighthouse);

  await drag(page, [150, 200], [120, 30]);
  await pictureAtRest(page, (picture) => assert(difference(picture, opened) > 0.02));

  // Of two erased voxels, one comes back.
  await page.keyboard.press('x');
  await page.mouse.click(264, 300);
  await page.mouse.click(264, 330);
  await page.keyboard.press('Control+z');
  await titleIs(page, 'lighthouse.vox* - voxcast');

  const [question] = await Promise.all([
    page.waitForEvent('dialog'),
    page.evaluate(() => void setTimeout(() => location.reload())),
  ]);
  assert.equal(question.type(), 'beforeunload');
  await question.dismiss();

  const saved = await downloadOf(page, async () => {
    await page.keyboard.press('Control+s');
    await page.keyboard.press('Enter');
  });
  assert.equal(basename(saved), 'lighthouse.vxc');
  assert.equal(voxelsOf(saved), voxelsOf(LIGHTHOUSE) - 1);
  await titleIs(page, 'lighthouse.vxc - voxcast');

  const screenshot = PNG.sync.read(readFileSync(await downloadOf(page, () => page.keyboard.press('F12'))));
  showsTheLighthouse(screenshot);
  assert.deepEqual(requests, []);
});

test('an address shows a model bare, as the native program draws it, and again on a new device', async (t) => {
  voxcast('convert', LIGHTHOUSE, 'native.vxc');
  const viewport = { width: 240, height: 160 };
  const { page, warnings } = await visit(t, '?file=native.vxc&panels=0', { viewport });
  voxcast('render', 'native.vxc', '--size', '240x160', '-o', 'native.png');
  const native = PNG.sync.read(readFileSync(join(SCRATCH, 'native.png')));
  const isNative = (picture) => assert(difference(picture, native) < 0.01);
  await pictureAtRest(page, isNative);

  await page.keyboard.press('F9');
  await eventually(() => assert.match(warnings.join(), /starting again with all edits kept/));
  await pictureAtRest(page, isNative);
});

test('fingers turn, pinch and edit', async (t) => {
  const phone = { viewport: { width: 360, height: 480 }, hasTouch: true, deviceScaleFactor: 1.5 };
  const { page } = await visit(t, '?file=lighthouse.vox&mode=albedo', phone);
  const browser = await page.context().newCDPSession(page);
  const touch = async (...steps) => {
    for (const [index, fingers] of steps.entries()) {
      const touchPoints = fingers.map(([x, y], id) => ({ x, y, id }));
      await browser.send('Input.dispatchTouchEvent', { type: index === 0 ? 'touchStart' : 'touchMove', touchPoints });
    }
    await browser.send('Input.dispatchTouchEvent', { type: 'touchEnd', touchPoints: [] });
  };
  const opened = await pictureAtRest(page, showsTheLighthouse);
  await touch([[100, 380]], [[140, 380]], [[220, 380]]);
  const turned = await pictureAtRest(page, (picture) => assert(difference(picture, opened) > 0.02));

  // With the eraser in hand, a pinch erases nothing.
  await page.keyboard.press('x');
  const apart = (half) => [-half, half].map((offset) => [180 + offset, 260]);
  await touch(apart(15), apart(25), apart(30));
  await pictureAtRest(page, (picture) => assert(share(picture, isRed) > 1.5 * share(turned, isRed)));
  assert.equal(await page.title(), 'lighthouse.vox - voxcast');
  await touch([[180, 260]]);
  await titleIs(page, 'lighthouse.vox* - voxcast');
});

test('a dropped mesh finds its texture, and a dropped pack dresses a schematic', async (t) => {
  const write = (name, contents) => (writeFileSync(join(SCRATCH, name), contents), join(SCRATCH, name));
  const flat = (rgb) => PNG.sync.write({ width: 16, height: 16, data: Buffer.alloc(1024, Buffer.from([...rgb, 255])) });
  const isMagenta = (red, green, blue) => red > 200 && green < 40 && blue > 200;
  const { page } = await visit(t, '?file=lighthouse.vox&mode=albedo');
  await titleIs(page, 'lighthouse.vox - voxcast');
  await drop(page, [
    write('paint.png', flat([255, 0, 255])),
    write('sheet.mtl', 'newmtl paint\nKd 1 1 1\nmap_Kd paint.png\n'),
    write('sheet.obj', 'mtllib sheet.mtl\nusemtl paint\nv 0 0 0\nv 1 0 0\nv 0 0 1\nvt 0 0\nf 1/1 3/1 2/1\n'),
  ]);
  await titleIs(page, 'sheet.obj - voxcast');
  await pictureAtRest(page, (picture) => assert(share(picture, isMagenta) > 0.03));

  // A magenta voxel is written as the block that is nearest in colour.
  voxcast('convert', 'sheet.obj', 'sheet.schem', '--resolution', '8');
  const [block] = Object.keys(JSON.parse(voxcast('info', '--json', 'sheet.schem')).blocks);
  await drop(page, [join(SCRATCH, 'sheet.schem')]);
  await titleIs(page, 'sheet.schem - voxcast');
  await drop(page, [
    write('pack.zip', zipOf(`assets/minecraft/textures/block/${block.split(':')[1]}.png`, flat([255, 0, 0]))),
  ]);
  await pictureAtRest(page, (picture) => assert(share(picture, isRed) > 0.03));
});

/** A zip file with one stored entry. Its checksum is left at zero, which the game does not mind. */
function zipOf(name, contents) {
  const words = (...values) => Buffer.from(Uint32Array.from(values).buffer);
  const shorts = (...values) => Buffer.from(Uint16Array.from(values).buffer);
  const facts = Buffer.concat([
    shorts(20, 0, 0),
    words(0, 0, contents.length, contents.length),
    shorts(name.length, 0),
  ]);
  const entry = Buffer.concat([words(0x04034b50), facts, Buffer.from(name), contents]);
  const listing = Buffer.concat([words(0x02014b50), shorts(20), facts, Buffer.alloc(14), Buffer.from(name)]);
  return Buffer.concat([
    entry,
    listing,
    words(0x06054b50),
    shorts(0, 0, 1, 1),
    words(listing.length, entry.length),
    shorts(0),
  ]);
}

test('the built-in world streams in', async (t) => {
  const noteLongTasks = () => {
    window.longTasks = [];
    new PerformanceObserver((list) => window.longTasks.push(...list.getEntries())).observe({ type: 'longtask' });
  };
  const prepare = (page) => page.addInitScript(noteLongTasks);
  const { page } = await visit(t, '?mode=albedo&panels=0', { viewport: { width: 240, height: 160 }, prepare });
  const isGreen = (red, green, blue) => green > red + 15 && green > blue + 15;
  await pictureAtRest(page, (picture) => assert(share(picture, isGreen) > 0.1));
  // Times depend on the machine, so they are reported and not judged.
  const times = await page.evaluate(() => window.longTasks.map((task) => task.duration));
  t.diagnostic(`tasks of over 50 ms on the page's thread: ${times.join(', ') || 'none'}`);
});
