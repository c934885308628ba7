// The gateway's JSON, as far as the app reads it. /docs describes all of it.

import type { Loss } from "explorer/data/payloads.js";

export interface Stage {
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
