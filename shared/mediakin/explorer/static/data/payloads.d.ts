// What Python sends, as payloads.py defines it, and the source that the explorer reads it from.

export interface Item {
  medium: string;
  source: string;
  thumbnail: string;
  clip: string;
}

export interface Copy {
  medium: string;
  row: number;
  id: string;
  similarity: number;
}

export interface MediaObject {
  row: number;
  id: string;
  source: string;
  title: string;
  text: string;
  text_goes_on: boolean;
  cluster: number;
  typicality: number;
  memberships: [number, number][];
  votes: Record<string, number>;
  disagreement: number | null;
  original: number;
  copies: Copy[];
  times_copied: Record<string, number>;
  /** By list of copies, its group and that group's size. */
  groups: Record<string, [number, number]>;
  fits_nowhere: boolean;
  is_added: boolean;
  items: Item[];
  item_counts: Record<string, number>;
  fields: [string, string][];
}

export interface Cluster {
  id: number;
  name: string;
  size: number;
  terms: string[];
  media: Record<string, number>;
  neighbours: number[];
  strength: number | null;
  is_weak: boolean;
  traits: string[];
}

export interface Region {
  id: number;
  name: string;
  size: number;
  parent: number | null;
  x: number;
  y: number;
}

export interface MediumSummary {
  encoder: string;
  model: string;
  weight: number;
  note: string;
  objects: number;
  votes_with_result: number;
}

export interface Loss {
  cause: string;
  summary: string;
  warning: string | null;
}

export interface Overview {
  title: string;
  objects: number;
  clusters: Cluster[];
  media: Record<string, MediumSummary>;
  levels: Region[][];
  level: number;
  spacing: number;
  k_given: boolean;
  totals: Record<string, number>;
  loss: Loss | null;
  notes: string[];
  addition: { added: number; replaced: number; gone?: number } | null;
  version: string;
  /** The gateway adds these two. */
  additions?: number;
  /** Differs when a row has come to stand for another object. */
  ids_digest?: string;
  trained?: boolean;
}

export interface Skipped {
  id: string;
  source: string;
  reason: string;
}

export interface Page<T> {
  items: T[];
  total: number;
}

/** `file` is the address of the whole list, if it has one. */
export type SkippedPage = Page<Skipped> & { file?: string };

export interface ColumnHeading {
  name: string;
  kind: "number" | "date" | "category" | "text";
  is_list: boolean;
  ordered: boolean;
  is_own: boolean;
}

export interface ColumnData {
  /** By row. */
  values: Float32Array | Float64Array;
  texts: string[];
  edges: number[];
  periods: string[];
  /** What a condition calls each of `texts`, if not that text. */
  keys?: string[];
}

/** A cluster of a level that is not shown. */
export interface OtherCluster {
  id: number;
  name: string;
  size: number;
  level: number;
}

export interface Snapshot {
  overview: Overview;
  map: string;
  objects: MediaObject[];
  neighbours: number[][];
  members: Record<number, number[]>;
  previews: Record<number, number[]>;
  other_members: Record<number, number[]>;
  columns: [ColumnHeading, Omit<ColumnData, "values"> & { values: string }][];
  lists: Record<string, number[]>;
  skipped: Skipped[];
}

/** An object is known by its row. A report holds only some of them, and answers with those. */
export interface Source {
  overview(): Promise<Overview>;
  /** The records that `Points` reads. */
  map(): Promise<ArrayBuffer>;
  objects(rows: number[]): Promise<MediaObject[]>;
  /** In the order given, without the ids that the result does not have. */
  rowsOf(ids: string[]): Promise<number[]>;
  idsOf(rows: number[]): Promise<string[]>;
  neighbours(row: number): Promise<MediaObject[]>;
  /** The rows that copy it, wholly or in one medium. */
  copiedBy(object: MediaObject): Promise<number[]>;
  /** The objects for a cluster's card. */
  exemplars(cluster: number): Promise<MediaObject[]>;
  /** Of any level. Exemplars first, and the least typical last. */
  memberRows(cluster: number): Promise<number[]>;
  /** For a list that the overview's totals name. */
  listRows(name: string): Promise<number[]>;
  heldRows(): Promise<number[]>;
  rowsWith(words: string): Promise<number[]>;
  columns(): Promise<ColumnHeading[]>;
  column(name: string): Promise<ColumnData>;
  /** What sets a cluster apart, in sentences. */
  traits(cluster: number): Promise<string[]>;
  otherCluster(id: number): Promise<OtherCluster | null>;
  /** By row, the clusters of a level that is not shown, if the source knows them. */
  otherLabels(level: number): Promise<number[] | null>;
  skipped(): Promise<SkippedPage>;
}
