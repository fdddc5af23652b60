// Passes the pointer, the keys and the canvas's size on to the viewer.

/** @import { PageEvent } from './messages.js' */
/** @typedef {(event: PageEvent) => void} Send */

/** With Ctrl or Cmd these are the viewer's, and all others stay the browser's. */
const SHORTCUTS = /^([adosyz]|Arrow.*|Backspace|Delete|Home|End)$/i;
const BROWSER_KEYS = /^F(5|6|11)$/;
/** A trackpad's pinch comes as a wheel with Ctrl. This many pixels of it double the size. */
const PIXELS_PER_DOUBLING = 70;

/** @param {MouseEvent} event @returns {[number, number]} */
const at = (event) => [event.clientX, event.clientY];

/** @param {MouseEvent | KeyboardEvent} event @returns {PageEvent} */
const modifiers = ({ altKey: alt, ctrlKey: ctrl, shiftKey: shift, metaKey: meta }) => ({
  kind: 'modifiers',
  alt,
  ctrl,
  shift,
  meta,
});

/** @param {HTMLCanvasElement} canvas @param {Send} send */
export function followSize(canvas, send) {
  const hasExactSize = 'devicePixelContentBoxSize' in ResizeObserverEntry.prototype;
  new ResizeObserver(([{ contentRect, devicePixelContentBoxSize }]) => {
    const [width, height] = [contentRect.width, contentRect.height].map((side) => Math.round(side * devicePixelRatio));
    const exact = hasExactSize ? devicePixelContentBoxSize[0] : undefined;
    // An emulated phone has a pixel ratio of its own, and the exact size of the real screen.
    const isExact = exact && Math.abs(exact.inlineSize - width) <= 1;
    const pixels = /** @type {[number, number]} */ (isExact ? [exact.inlineSize, exact.blockSize] : [width, height]);
    send({ kind: 'resize', pixels, pixelRatio: devicePixelRatio });
  }).observe(canvas, { box: hasExactSize ? 'device-pixel-content-box' : 'content-box' });
}

/** @param {HTMLCanvasElement} canvas @param {Send} send */
export function followPointer(canvas, send) {
  const phases = /** @type {const} */ ({
    pointerdown: 'start',
    pointermove: 'move',
    pointerup: 'end',
    pointercancel: 'cancel',
  });
  for (const [type, phase] of Object.entries(phases)) {
    canvas.addEventListener(/** @type {keyof phases} */ (type), (event) => {
      const isLocked = document.pointerLockElement === canvas;
      if (phase === 'start' && !isLocked) {
        canvas.setPointerCapture(event.pointerId);
      }
      send(modifiers(event));
      if (event.pointerType === 'touch') {
        return send({ kind: 'touch', id: event.pointerId >>> 0, phase, at: at(event) });
      }
      send(isLocked ? { kind: 'lockedMove', by: [event.movementX, event.movementY] } : { kind: 'move', at: at(event) });
      // A second button that goes down or up comes as a move.
      if (event.button >= 0 || phase === 'cancel') {
        const button = Math.max(event.button, 0);
        send({ kind: 'button', at: at(event), button, isDown: (event.buttons & ([1, 4, 2][button] ?? 0)) !== 0 });
      }
    });
  }
  canvas.addEventListener('pointerleave', (event) => event.pointerType !== 'touch' && send({ kind: 'leave' }));
  canvas.addEventListener('contextmenu', (event) => event.preventDefault());
  /** @param {WheelEvent} event */
  const turnWheel = (event) => {
    event.preventDefault();
    const isInLines = event.deltaMode !== WheelEvent.DOM_DELTA_PIXEL;
    // A notch is about 100 pixels or 3 lines here, and 40 points or one line to the viewer.
    const scale = isInLines ? 1 / 3 : 0.4;
    send(
      event.ctrlKey && !isInLines
        ? { kind: 'pinch', factor: 2 ** (-event.deltaY / PIXELS_PER_DOUBLING) }
        : { kind: 'wheel', by: [event.deltaX * scale, event.deltaY * scale], isInLines },
    );
  };
  canvas.addEventListener('wheel', turnWheel, { passive: false });
}

/**
 * `keyboard` is the hidden field that has the focus while the viewer wants text.
 *
 * @param {HTMLCanvasElement} canvas @param {HTMLInputElement} keyboard @param {boolean} takesTab @param {Send} send
 */
export function followKeys(canvas, keyboard, takesTab, send) {
  /** @type {Map<string, string>} */
  const held = new Map();
  /** @param {KeyboardEvent} event */
  const onKey = (event) => {
    const { key, code } = event;
    const isDown = event.type === 'keydown';
    // AltGr counts as Ctrl and Alt.
    const isShortcut = (event.ctrlKey && !event.altKey) || event.metaKey;
    const isOurs = isShortcut
      ? SHORTCUTS.test(key) || SHORTCUTS.test(code.replace(/^Key/, ''))
      : !BROWSER_KEYS.test(key) && (takesTab || key !== 'Tab');
    send(modifiers(event));
    if (isDown && isOurs && !event.isComposing) {
      held.set(code, key);
      send({ kind: 'key', key, code, isDown });
      if (isShortcut || event.target !== keyboard || !/^(.|Dead|Unidentified|Process)$/u.test(key)) {
        event.preventDefault();
      }
    }
    // On a Mac no key goes up while Cmd is down.
    for (const [heldCode, heldKey] of held) {
      if (isDown ? event.metaKey : heldCode === code || key === 'Meta') {
        held.delete(heldCode);
        send({ kind: 'key', key: heldKey, code: heldCode, isDown: false });
      }
    }
  };
  const takeText = () => {
    send({ kind: 'text', text: keyboard.value });
    keyboard.value = '';
  };
  for (const target of /** @type {HTMLElement[]} */ ([canvas, keyboard])) {
    target.addEventListener('keydown', onKey);
    target.addEventListener('keyup', onKey);
  }
  keyboard.addEventListener('input', (event) => /** @type {InputEvent} */ (event).isComposing || takeText());
  keyboard.addEventListener('compositionend', takeText);
  addEventListener('copy', () => {
    // The viewer would put the render command in the place of text that was selected on the card.
    if (!getSelection()?.toString()) {
      send({ kind: 'copy' });
    }
  });
  addEventListener('cut', () => send({ kind: 'cut' }));
  addEventListener('paste', (event) => {
    event.preventDefault();
    send({ kind: 'paste', text: event.clipboardData?.getData('text/plain') ?? '' });
  });
  addEventListener('focus', () => send({ kind: 'focus', hasFocus: true }));
  addEventListener('blur', () => send({ kind: 'focus', hasFocus: false }));
}
