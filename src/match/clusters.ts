import type { Found } from "./matcher.ts";

interface Member {
  id: string;
  sequence: number;
  /** Leads to the earliest member of its cluster. */
  link?: Member;
}

/** The groups of documents that pairs link, directly or through others. */
export class Clusters {
  readonly #members = new Map<string, Member>();

  add({ referenceId, sequence, batchId, before }: Found): void {
    const [a, b] = [this.#member(referenceId, sequence), this.#member(batchId, before)].map(earliestOf);
    if (a.sequence < b.sequence) b.link = a;
    else if (a !== b) a.link = b;
  }

  #member(id: string, sequence: number): Member {
    const member = this.#members.get(id) ?? { id, sequence };
    this.#members.set(id, member);
    return member;
  }

  get size(): number {
    return [...this.#members.values()].filter(({ link }) => !link).length;
  }

  /** A cluster is named by its earliest document. Clusters, and the members of each, are in input order. */
  rows(): [cluster: string, id: string][] {
    return [...this.#members.values()]
      .sort((a, b) => earliestOf(a).sequence - earliestOf(b).sequence || a.sequence - b.sequence)
      .map((member) => [earliestOf(member).id, member.id]);
  }
}

function earliestOf(start: Member): Member {
  let member = start;
  while (member.link) {
    member.link = member.link.link ?? member.link;
    member = member.link;
  }
  return member;
}
