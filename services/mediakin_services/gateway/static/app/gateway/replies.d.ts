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
  position: number;
  excerpt: string;
  page: number | null;
  seconds: [number, number] | null;
  matched: string;
  matched_in: string;
  weak: boolean;
}

/** Those that match well come first. */
export interface Found {
  query: string;
  rows: number[];
  /** How well each matches, from 0 to 1. */
  matches: number[];
  /** How many match well, if that can be judged. */
  good: number | null;
  /** For the first of the rows. */
  hits: Hit[];
}

export interface SavedHit {
  id: string;
  query: string;
  words: string;
}

export interface WholeItem {
  name: string;
  position: number;
  medium: string;
  source: string;
  place: string;
  caption: string;
  seconds: number | null;
  origin: number | null;
  has_original: boolean;
  thumbnail: string;
  segments: { text: string; page: number | null; start: number | null }[];
  truncated: boolean;
}

export interface WholeObject {
  id: string;
  items: WholeItem[];
  documents: Pick<WholeItem, "name" | "source">[];
  fields: Record<string, string>;
  label: string | null;
  label_source: "given" | "moved" | "predicted" | null;
  label_confidence: number | null;
  copied_by: string[];
}

export interface RefittedCluster {
  id: number;
  name: string;
  size: number;
  is_category: boolean;
  succeeds: number | null;
}

export interface RefitPreview {
  before: RefittedCluster[];
  after: RefittedCluster[];
  flows: { source: number; target: number; ids: string[] }[];
  notes: string[];
}

export interface PredictedCluster {
  cluster: number | null;
  fits_nowhere: boolean;
  memberships: Record<string, number>;
  skipped: string[];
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
