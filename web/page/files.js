// Getting files from the user or an address, and giving them back.

/** @import { GivenFile } from './messages.js' */
import { Setback, megabytes } from './card.js';

/** The viewer refuses more, so more is not fetched. */
const MAX_DOWNLOAD_BYTES = 2 ** 29;

/**
 * @param {string} address
 * @param {(share?: number) => void} onProgress
 */
export async function download(address, onProgress) {
  /** @param {string} cause @param {string} advice */
  const failure = (cause, advice) =>
    new Setback({ heading: 'A file could not be downloaded', cause: `${address}: ${cause}`, advice });
  const unreachable = () => {
    const advice = 'Check the address and the connection. Another site has to allow its files to be fetched (CORS).';
    throw failure('no whole answer came', advice);
  };
  const response = await fetch(address).catch(unreachable);
  if (!response.ok || !response.body) {
    throw failure(`the server answered ${response.status} ${response.statusText}`, 'Check the address.');
  }
  const stated = Number(response.headers.get('Content-Length'));
  // For a compressed answer the stated length is that before it is unpacked.
  const isStatedWhole = stated > 0 && !response.headers.has('Content-Encoding');
  const reader = response.body.getReader();
  const parts = [];
  for (let received = 0; ; ) {
    if (Math.max(stated, received) > MAX_DOWNLOAD_BYTES) {
      await reader.cancel();
      const sizes = `at least ${megabytes(Math.max(stated, received))}, and the limit is ${megabytes(MAX_DOWNLOAD_BYTES)}`;
      throw failure(`too large for the page's memory: ${sizes}`, 'The desktop viewer opens larger files.');
    }
    onProgress(isStatedWhole ? received / stated : undefined);
    const { value } = await reader.read().catch(unreachable);
    if (!value) {
      return new Blob(parts);
    }
    parts.push(new Blob([value]));
    received += value.length;
  }
}

/** The name of the file at an address. @param {string} address */
export function nameAt(address) {
  const last = address.split(/[?#]/)[0].split('/').at(-1);
  const name = new URLSearchParams(`name=${last?.replace(/[+&]/g, encodeURIComponent)}`).get('name') ?? '';
  return /^\.*$/.test(name) ? 'model' : name.replaceAll('/', '_');
}

/** @param {HTMLInputElement} input @returns {GivenFile[]} */
export function takeChosen(input) {
  const files = [...(input.files ?? [])].map((file) => ({ path: file.webkitRelativePath || file.name, contents: file }));
  // Otherwise choosing the same file again would be no change.
  input.value = '';
  return files;
}

/** The files that were dropped, with all that is in any folder. @param {DataTransfer} transfer */
export async function takeDropped(transfer) {
  const lists = [...transfer.items].map((item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    return entry?.isDirectory ? filesIn(entry) : file ? [{ path: file.name, contents: file }] : [];
  });
  return (await Promise.all(lists)).flat();
}

/** @param {FileSystemEntry} entry @returns {Promise<GivenFile[]>} */
async function filesIn(entry) {
  if (entry.isFile) {
    const contents = await new Promise((...answers) => /** @type {FileSystemFileEntry} */ (entry).file(...answers));
    return [{ path: entry.fullPath.slice(1), contents }];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  const lists = [];
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const batch = await new Promise((...answers) => reader.readEntries(...answers));
    if (batch.length === 0) {
      return lists.flat();
    }
    lists.push(...(await Promise.all(batch.map(filesIn))));
  }
}

/** Hands a file to the browser's downloads. @param {string} name @param {Blob} file */
export function save(name, file) {
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement('a'), { href, download: name }).click();
  // The browser may first ask where to put it.
  setTimeout(() => URL.revokeObjectURL(href), 600_000);
}
