// A browser reads a chosen file only for as long as that stays as it was.

const CHECKED_AT_ONCE = 200;

/**
 * The paths of those that were edited, moved or deleted since they were chosen.
 * @param {[string, File][]} files
 */
export async function unreadable(files) {
  /** @param {[string, File]} entry */
  const check = ([path, file]) =>
    file
      .slice(0, 1)
      .arrayBuffer()
      .then(
        () => [],
        () => [path],
      );
  const found = [];
  for (let start = 0; start < files.length; start += CHECKED_AT_ONCE)
    found.push(await Promise.all(files.slice(start, start + CHECKED_AT_ONCE).map(check)));
  return found.flat(2);
}
