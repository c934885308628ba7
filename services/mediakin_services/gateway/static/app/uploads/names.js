// Adding to the chosen files. A browser tells only a file's name, not where it lies, so the second
// folder named DCIM becomes "DCIM (2)", and the second a.jpg "a (2).jpg".

const COMPARED_BYTES = 4e6; // at a time

/** @typedef {[string, File][]} FileGroup Paths and files that belong together: a folder's, or the loose ones with one stem. */

/**
 * `files` is by relative path. What was chosen before is not added again.
 * @param {Map<string, File>} files
 * @param {FileGroup[]} groups
 */
export async function withGroups(files, groups) {
  const all = new Map(files);
  const tops = new Set([...all.keys()].map(topName));
  for (const group of groups.filter(({ length }) => length)) {
    let [count, named] = [1, group];
    while (!(await fits(named, all, tops))) {
      count += 1;
      named = group.map(([path, file]) => [numbered(path, count), file]);
    }
    for (const [path, file] of named) {
      all.set(path, file);
      tops.add(topName(path));
    }
  }
  return all;
}

/**
 * So that a.jpg and a.txt get the same number, and stay one object.
 * @param {File[]} files
 * @returns {FileGroup[]}
 */
export function looseGroups(files) {
  const seen = new Map();
  const groups = Map.groupBy(files, ({ name }) => {
    seen.set(name, (seen.get(name) ?? 0) + 1); // one drop can hold several of a name
    return `${name.match(/^.[^.]*/s)}/${seen.get(name)}`;
  });
  return [...groups.values()].map((group) => group.map((file) => [file.name, file]));
}

/** @param {string} path */
export function topName(path) {
  return path.split("/")[0];
}

/**
 * @param {string} path
 * @param {number} count
 */
function numbered(path, count) {
  return path.replace(path.includes("/") ? /^[^/]*/ : /^.[^.]*/s, `$& (${count})`);
}

/**
 * Whether its names are free, or are held by these very files.
 * @param {FileGroup} group
 * @param {Map<string, File>} files
 * @param {Set<string>} tops
 */
async function fits(group, files, tops) {
  const known = group.filter(([path]) => files.has(path));
  if (!known.length) return !group.some(([path]) => tops.has(topName(path)));
  for (const [path, file] of known)
    if (!(await isSameFile(file, /** @type {File} */ (files.get(path))))) return false;
  return true;
}

/**
 * @param {File} one
 * @param {File} other
 */
async function isSameFile(one, other) {
  if (one.size !== other.size || one.lastModified !== other.lastModified) return false;
  for (let start = 0; start < one.size; start += COMPARED_BYTES) {
    /** @param {File} file */
    const read = (file) => file.slice(start, start + COMPARED_BYTES).arrayBuffer();
    const pieces = await Promise.all([one, other].map(read)).catch(() => null);
    // The browser's own comparison of bytes, which is far quicker than a loop.
    if (!pieces || indexedDB.cmp(pieces[0], pieces[1])) return false;
  }
  return true;
}
