// Reviews, in the words that every view uses.

import type { Verdict as ReviewVerdict } from "../documents/review-verdicts.ts";
import { plural } from "../documents/text.ts";
import { isKind, type LedgerEvent } from "../ledger/ledger.ts";
import { answerRejected, reviewStarted, segmentEnded, segmentStarted } from "../ledger/reviews.ts";
import type { ReviewReceipt } from "../review/receipt.ts";
import type { Moment } from "./moments.ts";
import type { Finding, Outline } from "./outline.ts";
import type { Verdict } from "./verdict.ts";
import { amount, capitalized, duration, type Fact, present, spelledOut, type Tone } from "./words.ts";

const VERDICTS: Record<ReviewVerdict, [Tone, string]> = {
  accepted_for_owner_review: ["good", "Ready for the Owner"],
  targeted_revision_required: ["warn", "Needs a targeted revision"],
  major_revision_required: ["bad", "Needs a major revision"],
  blocked_independent_review: ["bad", "Could not be reviewed"],
};
const SEVERITIES: Record<string, Tone> = { critical: "bad", important: "warn", minor: "quiet" };

export function reviewVerdict({ status, reason, review, candidate }: ReviewReceipt): Verdict {
  const title = candidate && `Review of ${candidate.path}`;
  if (review) return { tone: VERDICTS[review.verdict][0], verdict: VERDICTS[review.verdict][1], title };
  const isRefused = status === "admission_failed";
  return {
    tone: isRefused ? "bad" : "warn",
    verdict: `Review ${isRefused ? "refused" : status}: ${spelledOut(reason)}`,
    title,
  };
}

export function reviewOutline(receipt: ReviewReceipt): Pick<Outline, "message" | "facts" | "findings"> {
  const { review, candidate, segments, wave, token_usage, status } = receipt;
  if (status === "admission_failed") return { message: receipt.message, facts: [], findings: [] };
  const used = present([
    duration(receipt.elapsed_seconds * 1000),
    wave !== null && `wave ${wave}`,
    token_usage && `${amount(token_usage.total_tokens)} tokens`,
  ]);
  const parts = segments.map(({ segment_id, verdict, outcome }) => `${segment_id}: ${spelledOut(verdict ?? outcome)}`);
  const facts = present<Fact>([
    candidate && ["File", candidate.path + (review ? ` (${plural(review.findings.length, "finding")})` : "")],
    parts.length > 1 && ["Segments", parts.join("\n")],
    ...(review?.minority_opinions ?? []).map(
      ({ segment_id, position }): Fact => ["Dissent", `${segment_id}: ${position}`, "warn"],
    ),
    review && review.cannot_claim.length > 0 && ["Not checked", review.cannot_claim.join("\n")],
    ["Used", used.join(" · ")],
  ]);
  const findings = review?.findings.map(
    (finding): Finding => ({
      location: finding.location.trim(),
      severity: finding.severity,
      tone: SEVERITIES[finding.severity] ?? "quiet",
      title: `${finding.title} [${present([finding.segment_id, finding.finding_id]).join(" ")}]`,
      details: [
        ["When", finding.trigger],
        ["Then", finding.consequence],
        ["Repair", finding.minimum_repair],
      ],
    }),
  );
  return { message: review?.summary ?? receipt.message, facts, findings: findings ?? [] };
}

export function reviewMoment(event: LedgerEvent): Moment | undefined {
  if (isKind(event, reviewStarted))
    return { tone: "busy", text: `Review of ${event.data.contract.candidate.path}, wave ${event.data.wave.number}` };
  if (isKind(event, segmentStarted))
    return { tone: "busy", text: `The reviewer ${event.data.resumed ? "resumes" : "starts"}`, isRoutine: true };
  if (isKind(event, answerRejected))
    return { tone: "warn", text: `Answer rejected: ${event.data.violations.join(" ")}` };
  if (!isKind(event, segmentEnded)) return undefined;
  const { verdict, outcome } = event.data;
  const [tone, text]: [Tone, string] = verdict ? VERDICTS[verdict] : ["bad", capitalized(spelledOut(outcome))];
  return { tone, text: outcome === "reused" ? `${text} (from an earlier checkpoint)` : text };
}
