// The page: it starts the viewer in a worker, and does for it what only a page can.

/** @import { GivenFile, State, ToPage, ToViewer } from './messages.js' */
import { element, fill, hideCard, showProgress, tell } from './card.js';
import { save, takeChosen, takeDropped } from './files.js';
import { followKeys, followPointer, followSize } from './input.js';

const parameters = new URLSearchParams(location.search);
const showsPanels = parameters.get('panels') !== '0';
const canvas = element('picture', HTMLCanvasElement);
const keyboard = element('keyboard', HTMLInputElement);
const filesInput = element('files', HTMLInputElement);
const folderInput = element('folder', HTMLInputElement);
const jobBar = element('job', HTMLProgressElement);
const reload = { Reload: () => location.reload() };

/** @type {State | undefined} */
let state;
/** The latest copy of the unsaved edits. @type {{ name: string, file: Blob } | undefined} */
let autosave;

function start() {
  const worker = new Worker('worker.js', { type: 'module' });
  /** @param {ToViewer} message */
  const send = (message) => worker.postMessage(message);
  /** @param {GivenFile[]} files */
  const open = (files) => files.length > 0 && send({ kind: 'open', files });
  worker.onmessage = ({ data }) => answer(data);
  worker.onerror = () => stop('voxcast could not start', 'A part of it could not be downloaded.');
  const offscreen = canvas.transferControlToOffscreen();
  const [address, mode] = [parameters.get('file'), parameters.get('mode')];
  worker.postMessage({ kind: 'start', canvas: offscreen, address, mode, showsPanels }, [offscreen]);

  followSize(canvas, send);
  followPointer(canvas, send);
  // In a frame, Tab has to lead on to the rest of the page.
  followKeys(canvas, keyboard, showsPanels, send);
  for (const input of [filesInput, folderInput]) {
    input.addEventListener('change', () => open(takeChosen(input)));
  }
  addEventListener('dragover', (event) => {
    event.preventDefault();
    send({ kind: 'hoverFiles', isOver: true });
  });
  addEventListener('dragleave', () => send({ kind: 'hoverFiles', isOver: false }));
  addEventListener('drop', (event) => {
    event.preventDefault();
    send({ kind: 'hoverFiles', isOver: false });
    if (event.dataTransfer) {
      takeDropped(event.dataTransfer).then(open, (error) =>
        tell({ heading: 'The folder could not be read', cause: `${error}`, choices: { Close: hideCard } }),
      );
    }
  });
  // Losing the focus ends mouse look, and so does the browser's taking the pointer back.
  for (const type of ['pointerlockchange', 'pointerlockerror']) {
    document.addEventListener(type, () => {
      if (!document.pointerLockElement) {
        [false, true].forEach((hasFocus) => send({ kind: 'focus', hasFocus }));
      }
    });
  }
  if (self === top) {
    canvas.focus();
  }
}

/** @param {ToPage} message */
function answer(message) {
  switch (message.kind) {
    case 'loading':
      return showProgress(message.label, message.share);
    case 'setback':
      return tell({ ...message.words, choices: { ...reload, ...(message.isAboutFile && builtinWorld()) } });
    case 'state':
      return follow(message);
    case 'progress':
      return state?.hasDocument ? fill(jobBar, message.share) : showProgress(state?.activity ?? '', message.share);
    case 'chooseFiles':
      filesInput.accept = message.extensions.map((extension) => `.${extension}`).join();
      return filesInput.click();
    case 'chooseFolder':
      return folderInput.click();
    case 'copy':
      return navigator.clipboard.writeText(message.text).catch(() => {
        tell({ heading: 'The browser would not copy this', cause: message.text, choices: { Close: hideCard } });
      });
    case 'download':
      return save(message.name, message.file);
    case 'autosave':
      return (autosave = message);
    case 'refusal':
      return tell({
        heading: 'The file could not be opened',
        cause: message.cause,
        choices: { 'Open another file': () => filesInput.click(), ...builtinWorld() },
      });
    case 'gpuFailure':
      return stop('The GPU keeps failing', message.cause, 'Close other programs that use it, or restart the browser.');
    case 'outOfMemory':
      return stop(
        "The page's memory is full",
        `${state?.activity ?? 'The viewer'} needed more than the ${message.size} that it had.`,
        'A page gets 4,295 MB at most. The desktop viewer opens larger files.',
      );
    case 'panic':
      return stop('voxcast has stopped', message.cause, 'This is a fault in voxcast. Please report it.');
  }
}

/** @param {State} next */
function follow(next) {
  const before = state;
  state = next;
  document.title = next.title;
  canvas.style.cursor = next.cursor;
  canvas.ariaBusy = `${!next.isAtRest}`;
  if (next.activity !== before?.activity) {
    jobBar.hidden = !(next.hasDocument && next.activity);
    fill(jobBar);
    if (next.activity && !next.hasDocument) {
      showProgress(next.activity);
    }
  }
  if (next.hasDocument && !before?.hasDocument) {
    hideCard();
  }
  if (!next.hasUnsavedEdits) {
    autosave = undefined;
  }
  if (next.isTyping !== (before?.isTyping ?? false)) {
    (next.isTyping ? keyboard : canvas).focus();
  }
  if (next.hasMouseLook && !before?.hasMouseLook) {
    // A refusal also comes as an event.
    canvas.requestPointerLock?.()?.catch(() => {});
  } else if (!next.hasMouseLook && document.pointerLockElement) {
    document.exitPointerLock();
  }
}

/** @returns {Record<string, () => void>} */
function builtinWorld() {
  return parameters.has('file') && showsPanels ? { 'See the built-in world': () => location.assign('?') } : {};
}

/** The viewer has ended, so the page offers what was unsaved. @param {string} heading @param {string} cause */
function stop(heading, cause, advice = '') {
  const kept = autosave;
  jobBar.hidden = true;
  tell({
    heading,
    cause,
    advice,
    choices: { ...(kept && { 'Download your unsaved edits': () => save(kept.name, kept.file) }), ...reload },
  });
}

addEventListener('beforeunload', (event) => state?.hasUnsavedEdits && event.preventDefault());

try {
  start();
} catch (error) {
  stop('voxcast could not start', `${error}`, 'Use a current Chrome, Edge, Firefox or Safari.');
}
