// Whether a chosen file is still as it was. Chromium refuses to read one that has changed. Firefox
// reads its new content, but goes on telling its old size.

const CHECKED_AT_ONCE = 32;

/** @type {WeakMap<File, Promise<number | null>>} */
const checksums = new WeakMap();

/**
 * For a file that is sent ahead, in which an edit that keeps its size must be noticed too.
 * @param {File} file
 */
export function noteContent(file) {
  if (!checksums.has(file)) checksums.set(file, readThrough(file, true));
}

/**
 * The paths of those that were edited, moved or deleted since they were chosen.
 * @param {[string, File][]} files
 */
export async function changedPaths(files) {
  /** @param {[string, File]} entry */
  const check = async ([path, file]) => {
    const now = await readThrough(file, checksums.has(file));
    return now === null || now !== (await (checksums.get(file) ?? now)) ? [path] : [];
  };
  const found = [];
  for (let start = 0; start < files.length; start += CHECKED_AT_ONCE)
    found.push(await Promise.all(files.slice(start, start + CHECKED_AT_ONCE).map(check)));
  return found.flat(2);
}

/**
 * Its FNV-1a checksum if it `sums`, or null unless it has its size still. The browser's own
 * digests cannot stream, and need HTTPS.
 * @param {File} file
 * @param {boolean} sums
 */
async function readThrough(file, sums) {
  let [size, sum] = [0, 0x811c9dc5];
  /** @param {Uint8Array} chunk */
  const write = (chunk) => {
    size += chunk.length;
    for (let at = 0; sums && at < chunk.length; at++) sum = Math.imul(sum ^ chunk[at], 0x01000193);
  };
  try {
    await file.stream().pipeTo(new WritableStream({ write }));
  } catch {
    return null;
  }
  return size === file.size ? sum : null;
}
