import { printable, truncate } from "../../documents/text.ts";
import type { Analysis, ShellSetting, Write } from "./analysis.ts";
import type { Budget } from "./limits.ts";
import { isKnown, withUnknownAs } from "./unknown.ts";

const GRAVITY: Analysis["effect"][] = ["read", "write", "opaque", "irreversible"];

/** Gathers what a script does, each thing once however often a loop repeats it. */
export class Findings {
  effect: Analysis["effect"] = "read";
  /** Whether code may have run that changed files unseen. */
  hasBlindSpot = false;
  commandCount = 0;
  /** How many operations so far look bound to fail, such as a write into a folder that is not there. */
  doomed = 0;
  readonly reads = new Set<string>();
  readonly folders: string[] = [];
  #writes = new Map<string, Write>();
  #commands = new Map<string, (string | null)[]>();
  #reasons = { irreversible: new Set<string>(), opaque: new Set<string>() };
  #unparsed: string | undefined;
  #vouchedFor = false;

  constructor(
    private readonly budget: Budget,
    private readonly harmless: ShellSetting["harmless"],
  ) {}

  /** Follows one command. If the caller vouches for it, what cannot be seen of it is no reason to be opaque. */
  during<Result>(argv: readonly string[], follow: () => Result): Result {
    const outer = this.#vouchedFor;
    this.#vouchedFor ||= this.harmless?.(withNulls(argv)) === true;
    const result = follow();
    this.#vouchedFor = outer;
    return result;
  }

  raise(effect: Analysis["effect"]): void {
    if (GRAVITY.indexOf(effect) > GRAVITY.indexOf(this.effect)) this.effect = effect;
  }

  write(write: Write): void {
    this.raise("write");
    this.budget.spendOn(write.literal ?? "");
    const key = `${write.action} ${write.path}`;
    const earlier = this.#writes.get(key);
    if (!earlier) this.#writes.set(key, write);
    else {
      earlier.recursive ||= write.recursive;
      if (write.literal) earlier.literal = (earlier.literal ?? "") + write.literal;
    }
  }

  command(argv: readonly string[]): void {
    this.commandCount++;
    this.#commands.set(argv.join("\0 "), withNulls(argv));
  }

  opaque(subject: string, why: string): void {
    this.#explain("opaque", subject, why);
  }

  irreversible(subject: string, why: string): void {
    this.#explain("irreversible", subject, why);
  }

  unparsed(why: string): void {
    this.#unparsed ??= `The command cannot be analysed: ${truncate(printable(why), 200)}.`;
    this.#reasons.opaque.add(this.#unparsed);
    this.raise("opaque");
  }

  toAnalysis(): Analysis {
    const { irreversible, opaque } = this.#reasons;
    return {
      effect: this.effect,
      writes: [...this.#writes.values()],
      reads: [...this.reads],
      folders: this.folders,
      commands: [...this.#commands.values()],
      reasons: [...(irreversible.size > 0 ? irreversible : opaque)],
      ...(this.#unparsed && { unparsed: this.#unparsed }),
    };
  }

  #explain(effect: "opaque" | "irreversible", subject: string, why: string): void {
    this.hasBlindSpot = true;
    if (effect === "opaque" && this.#vouchedFor) return;
    this.raise(effect);
    this.#reasons[effect].add(`\`${printable(truncate(withUnknownAs("…", subject), 80))}\` ${why}.`);
  }
}

function withNulls(argv: readonly string[]): (string | null)[] {
  return argv.map((word) => (isKnown(word) ? word : null));
}
