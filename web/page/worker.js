// Runs the viewer: a frame when one is due, and in between the work that a desktop gives to other threads.

/** @import { Start, ToViewer, GivenFile } from './messages.js' */
import { Setback, download, findAdapter, megabytes, nameAt } from './loading.js';
import { Viewer, initSync, mount, unmount } from './voxcast.js';

/** @type {Viewer | undefined} */
let viewer;
/** @type {WebAssembly.Memory} */
let memory;
/** What came before the viewer was there, and still matters. @type {ToViewer[]} */
const early = [];
let hasPanicked = false;
let isFrameAsked = false;
let isWorkAsked = false;
let timer = 0;
// Nested timeouts wait 4 ms each, and a message does not.
const soon = new MessageChannel();

// The viewer calls these.
Object.assign(self, {
  host: {
    wake,
    /** @param {string} json @param {Uint8Array<ArrayBuffer>} bytes */
    post(json, bytes) {
      const message = JSON.parse(json);
      hasPanicked ||= message.kind === 'panic';
      postMessage(bytes.length > 0 ? { ...message, file: new Blob([bytes]) } : message);
    },
  },
});

function wake() {
  if (!isFrameAsked) {
    isFrameAsked = true;
    requestAnimationFrame(frame);
  }
}

function frame() {
  isFrameAsked = false;
  clearTimeout(timer);
  const milliseconds = viewer?.frame();
  if (milliseconds === 0) {
    wake();
  } else if (milliseconds !== undefined) {
    timer = setTimeout(wake, milliseconds);
  }
  workSoon();
}

function workSoon() {
  if (!isWorkAsked) {
    isWorkAsked = true;
    soon.port2.postMessage(null);
  }
}

soon.port1.onmessage = () => {
  isWorkAsked = false;
  if (viewer?.work()) {
    workSoon();
  }
};

/** Returns the files and folders at the top. @param {GivenFile[]} files */
function mountAll(files) {
  const tops = [...new Set(files.map(({ path }) => path.split('/')[0]))];
  tops.forEach((path) => unmount(path));
  files.forEach(({ path, contents }) => mount(path, contents));
  return tops;
}

/** @param {string} address @param {string} label */
function downloadWithProgress(address, label) {
  return download(address, (share) => postMessage({ kind: 'loading', label, share }));
}

/** @param {Start} start */
async function start({ canvas, address, ...options }) {
  let isAboutFile = false;
  try {
    const adapter = await findAdapter();
    const program = await downloadWithProgress('voxcast_bg.wasm', 'Loading voxcast');
    memory = initSync({ module: await WebAssembly.compile(await program.arrayBuffer()) }).memory;
    isAboutFile = true;
    const file = address ? nameAt(address) : undefined;
    if (address && file) {
      mount(file, await downloadWithProgress(address, `Downloading ${file}`));
    }
    viewer = new Viewer(canvas, JSON.stringify({ ...options, adapter, file }, wellFormed));
    early.splice(0).forEach(take);
    wake();
  } catch (error) {
    const words = error instanceof Setback ? error.words : { heading: 'voxcast could not start', cause: `${error}` };
    postMessage({ kind: 'setback', words, isAboutFile });
  }
}

/** Rust's text has no room for half of a surrogate pair. @param {string} _ @param {unknown} value */
function wellFormed(_, value) {
  return typeof value === 'string' ? value.toWellFormed() : value;
}

/** @param {ToViewer} message */
function take(message) {
  if (message.kind === 'start') {
    start(message);
  } else if (viewer) {
    if (message.kind === 'open') {
      viewer.open(mountAll(message.files));
    } else {
      viewer.take(JSON.stringify(message, wellFormed));
    }
    wake();
  } else if (message.kind === 'resize' || message.kind === 'open') {
    early.push(message);
  }
}

onmessage = ({ data }) => take(data);

/** Rust stops with no word of its own only when it cannot have the memory that it asks for. @param {unknown} error */
function stop(error) {
  if (!hasPanicked) {
    const isOutOfMemory = error instanceof WebAssembly.RuntimeError && /unreachable/i.test(error.message);
    const size = megabytes(memory?.buffer.byteLength);
    postMessage(isOutOfMemory ? { kind: 'outOfMemory', size } : { kind: 'panic', cause: `${error}` });
  }
  close();
}

addEventListener('error', (event) => {
  event.preventDefault();
  stop(event.error);
});
addEventListener('unhandledrejection', (event) => stop(event.reason));
