// Getting files from the user, and giving them back.

/** @import { GivenFile } from './messages.js' */

/** @param {HTMLInputElement} input @returns {GivenFile[]} */
export function takeChosen(input) {
  const files = [...(input.files ?? [])].map((file) => ({
    path: file.webkitRelativePath || file.name,
    contents: file,
  }));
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
