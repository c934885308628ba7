// Where the report starts.

import { EmbeddedSource } from "explorer/data/embedded.js";
import { Explorer } from "explorer/explorer.js";

const snapshot = JSON.parse(document.getElementById("snapshot")?.textContent ?? "");
await new Explorer(new EmbeddedSource(snapshot), snapshot.overview).start(document.body);
