// Sending chosen files.

import { api, postForm } from "app/gateway/api.js";
import { totalBytes } from "app/uploads/field.js";
import { counted, number } from "explorer/ui/words.js";

/**
 * @param {string} path
 * @param {object | null} job
 * @param {Map<string, File>} files
 * @param {(share: number) => void} onprogress
 * @param {AbortSignal} [signal]
 * @returns {Promise<{id: string}>}
 */
export async function sendFiles(path, job, files, onprogress, signal) {
  // A browser reports a refusal in mid-upload as a lost connection, so the limits are checked here.
  const { max_upload_megabytes: mostMegabytes, max_upload_files: mostFiles } = await api(
    "GET",
    "limits",
  );
  if (files.size > mostFiles || totalBytes(files.values()) > mostMegabytes * 1e6) {
    const limits = `${counted(mostFiles, "file")} and ${number(mostMegabytes)} MB`;
    throw new Error(
      `This gateway takes up to ${limits} at once. Send fewer, and add the rest later.`,
    );
  }
  const form = new FormData();
  if (job) form.append("job", JSON.stringify(job));
  // A browser's own spelling of names cannot tell a quote from %22.
  for (const [name, file] of files) form.append("encoded_files", file, encodeURIComponent(name));
  signal?.throwIfAborted();
  return postForm(path, form, onprogress, signal);
}
