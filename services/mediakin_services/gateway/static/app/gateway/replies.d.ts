// The gateway's JSON, as far as the app reads it. /docs describes all of it.

import type { Loss } from "explorer/data/payloads.js";

export interface Crawl {
  pages: number;
  pages_waiting: number;
  files: number;
  files_waiting: number;
  traps: Record<string, number>;
}

export interface JobOptions {
  preset: "default" | "fast" | "best" | "classic";
  k: number | null;
  categories: string[];
  weights: Record<string, number>;
  max_pages?: number | null;
  label_column?: string | null;
  ignored_columns?: string[];
  [name: string]: unknown;
}

export interface ColumnPreview {
  header: string;
  use: string;
  usual: string;
  cells: string[];
}

export interface TablePreview {
  columns: ColumnPreview[];
  more_columns: number;
  problems: string[];
}

export interface Stage {
  crawl: Crawl | null;
  service: string;
  stage: string;
  done: number;
  total: number;
}

export interface Job {
  id: string;
  state: "queued" | "running" | "succeeded" | "failed" | "cancelled";
  attempt: number;
  sources: string[];
  created: string;
  error: string | null;
  stages: Stage[];
  waiting_for: string[];
  classifies: string | null;
  name: string;
  options: Partial<JobOptions>;
  add_to: string | null;
  refit: boolean;
  sync: boolean;
  rerun_of: string | null;
  counts: Record<"objects" | "clusters" | "added" | "replaced" | "removed", number> | null;
  loss: Loss | null;
}

export interface ServiceLoad {
  service: string;
  workers: number;
  running: number;
  waiting: number;
}

export interface Hit {
  id: string;
  score: number;
  medium: string;
  excerpt: string;
  page: number | null;
  seconds: [number, number] | null;
  matched: string;
  matched_in: string;
  weak: boolean;
}

export interface Found {
  query: string;
  hits: Hit[];
}

export interface HistoryEntry {
  id: number;
  description: string;
  time: string | null;
  undone: boolean;
  reversible: boolean;
}

export interface TrainingReport {
  classes: string[];
  confusion: number[][];
  accuracy: number | null;
  predicted: number;
  current: boolean;
  notes: string[];
  suspects: { id: string; label: string; suggested: string }[];
  label_next: string[];
}
