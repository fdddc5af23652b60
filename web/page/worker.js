// Runs the viewer: a frame when one is due, and in between the work that a desktop gives to other threads.

/** @import { Start, ToViewer, GivenFile } from './messages.js' */
import { Viewer, initSync, mount, unmount } from './voxcast.js';

/** @type {Viewer | undefined} */
let viewer;
/** @type {WebAssembly.Memory} */
let memory;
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

/** @param {Start} start */
function start({ program, canvas, file, ...options }) {
  memory = initSync({ module: program }).memory;
  const [path] = mountAll(file ? [file] : []);
  viewer = new Viewer(canvas, JSON.stringify({ ...options, file: path }));
}

/** @param {MessageEvent<ToViewer>} event */
onmessage = ({ data }) => {
  if (data.kind === 'start') {
    start(data);
  } else if (data.kind === 'open') {
    viewer?.open(mountAll(data.files));
  } else {
    // Rust's text has no room for half of a surrogate pair.
    viewer?.take(JSON.stringify(data, (_, value) => (typeof value === 'string' ? value.toWellFormed() : value)));
  }
  wake();
};

/** Rust stops with no word of its own only when it cannot have the memory that it asks for. @param {unknown} error */
function stop(error) {
  if (!hasPanicked) {
    const isOutOfMemory = error instanceof WebAssembly.RuntimeError && error.message.includes('unreachable');
    postMessage(
      isOutOfMemory ? { kind: 'outOfMemory', bytes: memory.buffer.byteLength } : { kind: 'panic', cause: `${error}` },
    );
  }
  close();
}

addEventListener('error', (event) => {
  event.preventDefault();
  stop(event.error);
});
addEventListener('unhandledrejection', (event) => stop(event.reason));
