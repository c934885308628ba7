// The types of `el` in dom.js.

/** Absent values are left out, so that a child can be written as `condition && element`. */
export type Child = Node | string | false | null | undefined | Child[];

export type Attributes = {
  [Name in keyof HTMLElementEventMap as `on${Name}`]?: (
    event: HTMLElementEventMap[Name],
  ) => unknown;
} & Record<string, unknown>;

type ElementOfTag<Tag> = Tag extends keyof HTMLElementTagNameMap
  ? HTMLElementTagNameMap[Tag]
  : HTMLElement;

export type ElementOf<Selector> = Selector extends `${infer Tag}.${string}`
  ? ElementOfTag<Tag>
  : ElementOfTag<Selector>;
