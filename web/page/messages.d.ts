// What the page and the viewer's worker say to each other.

type Point = [number, number];

/** Its twin is `PageEvent` in `src/bin/voxcast/viewer/page/events.rs`. */
export type PageEvent =
  | { kind: 'resize'; pixels: Point; pixelRatio: number }
  | { kind: 'focus'; hasFocus: boolean }
  | { kind: 'modifiers'; alt: boolean; ctrl: boolean; shift: boolean; meta: boolean }
  | { kind: 'key'; key: string; code: string; isDown: boolean }
  | { kind: 'text' | 'paste'; text: string }
  | { kind: 'copy' | 'cut' | 'leave' }
  | { kind: 'move'; at: Point }
  | { kind: 'lockedMove'; by: Point }
  | { kind: 'button'; at: Point; button: number; isDown: boolean }
  | { kind: 'wheel'; by: Point; isInLines: boolean }
  | { kind: 'pinch'; factor: number }
  | { kind: 'touch'; id: number; phase: 'start' | 'move' | 'end' | 'cancel'; at: Point }
  | { kind: 'hoverFiles'; isOver: boolean };

/** A file, by its path from what was chosen or dropped. */
export interface GivenFile {
  path: string;
  contents: Blob;
}

export interface Start {
  kind: 'start';
  canvas: OffscreenCanvas;
  address: string | null;
  mode: string | null;
  showsPanels: boolean;
}

export type ToViewer = Start | PageEvent | { kind: 'open'; files: GivenFile[] };

/** What has happened, and what to do. */
export interface Words {
  heading: string;
  cause?: string;
  advice?: string;
}

export interface State {
  title: string;
  activity: string | null;
  cursor: string;
  hasDocument: boolean;
  hasUnsavedEdits: boolean;
  hasMouseLook: boolean;
  isTyping: boolean;
  isAtRest: boolean;
}

/** Its twin is `Message` in `src/bin/voxcast/browser.rs`. The worker adds the last three. */
export type ToPage =
  | ({ kind: 'state' } & State)
  | { kind: 'progress'; share: number }
  | { kind: 'chooseFiles'; extensions: string[] }
  | { kind: 'chooseFolder' }
  | { kind: 'copy'; text: string }
  | { kind: 'download' | 'autosave'; name: string; file: Blob }
  | { kind: 'refusal' | 'gpuFailure' | 'panic'; cause: string }
  | { kind: 'loading'; label: string; share?: number }
  | { kind: 'setback'; words: Words; isAboutFile: boolean }
  | { kind: 'outOfMemory'; size: string };
