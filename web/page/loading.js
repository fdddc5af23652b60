// What the worker needs before the viewer can start: a GPU, and files from their addresses.

/** @import { Words } from './messages.js' */

/** @param {number} bytes */
export function megabytes(bytes) {
  return `${Math.round(bytes / 1e6).toLocaleString('en')} MB`;
}

/** An error that has words for the page's card. */
export class Setback extends Error {
  /** @param {Words} words */
  constructor(words) {
    super(words.heading);
    this.words = words;
  }
}

export async function findAdapter() {
  const heading = 'voxcast needs WebGPU';
  if (!isSecureContext) {
    const cause = 'Browsers offer it only to pages that come by https, or from localhost.';
    throw new Setback({ heading, cause, advice: 'Open this page by its https address.' });
  }
  const adapter = await navigator.gpu?.requestAdapter({ powerPreference: 'high-performance' });
  if (!adapter) {
    const cause = navigator.gpu ? 'This browser has it, but found no GPU that it will use.' : 'This browser lacks it.';
    const advice =
      'Use a current Chrome, Edge, Firefox or Safari, with graphics acceleration turned on in its settings. ' +
      'On Linux, Chrome may also need chrome://flags/#enable-unsafe-webgpu.';
    throw new Setback({ heading, cause, advice });
  }
  const { description, vendor, architecture, isFallbackAdapter } = adapter.info;
  return { name: description || `${vendor} ${architecture}`, isSoftware: isFallbackAdapter === true };
}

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
  for (let received = 0; ;) {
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
