// How every view says an amount, a status or a piece of foreign text.

export type Tone = "good" | "bad" | "warn" | "busy" | "quiet";

/** A label and its value. */
export type Fact = [label: string, value: string, tone?: Tone];

const TOKEN_UNITS = [
  [1e9, "B"],
  [1e6, "M"],
  [1e3, "k"],
] as const;

/** "0.4s", "42s", "3m 5s", "2h", "3d 4h". */
export function duration(ms: number): string {
  if (ms < 950) return ms < 50 ? "0s" : `${(ms / 1000).toFixed(1)}s`;
  const seconds = Math.round(ms / 1000);
  const parts = [
    [Math.floor(seconds / 86_400), "d"],
    [Math.floor(seconds / 3600) % 24, "h"],
    [Math.floor(seconds / 60) % 60, "m"],
    [seconds % 60, "s"],
  ] as const;
  const first = parts.findIndex(([count]) => count > 0);
  return parts
    .slice(first, first + 2)
    .flatMap(([count, unit]) => (count > 0 ? `${count}${unit}` : []))
    .join(" ");
}

/** "0:07", "12:03", "1:00:00". */
export function clock(ms: number): string {
  const seconds = Math.floor(Math.max(0, ms) / 1000);
  const twoDigits = (count: number): string => String(count % 60).padStart(2, "0");
  const minutes = Math.floor(seconds / 60);
  return `${minutes < 60 ? minutes : `${Math.floor(minutes / 60)}:${twoDigits(minutes)}`}:${twoDigits(seconds)}`;
}

export function ago(time: number, now: number): string {
  return now - time < 1000 ? "just now" : `${duration(now - time)} ago`;
}

/** "330", "12.3k", "2M". Intl would do this too, and takes longer to load than `status` takes to run. */
export function amount(count: number): string {
  const rounded = Number(count.toPrecision(3));
  const [size, unit] = TOKEN_UNITS.find(([each]) => rounded >= each) ?? [1, ""];
  return `${rounded / size}${unit}`;
}

/** "policy_migrated" and "PausedByUser" as words. */
export function spelledOut(name: string): string {
  return name.replace(/_|(?<=[a-z])(?=[A-Z])/g, " ").toLowerCase();
}

export function capitalized(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function firstLine(text: string): string {
  return text.trim().split("\n", 1)[0] ?? "";
}

/** A command may also end a line bare, as a refusal's next step does. A backtick in it is its own. */
export const BARE_COMMAND = /(?<=^|: )governor .*/;

/** Renders a sentence, and the `commands` in it apart. */
export function withCode<Piece>(text: string, prose: (text: string) => Piece, code: (text: string) => Piece): Piece[] {
  if (BARE_COMMAND.test(text)) return [prose(text)];
  return text.split(/`([^`]+)`/).map((piece, index) => (index % 2 === 0 ? prose(piece) : code(piece)));
}

/** The items that are there. */
export function present<Item>(items: (Item | false | "" | null | undefined)[]): Item[] {
  return items.filter((item): item is Item => Boolean(item));
}
