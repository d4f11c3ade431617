import type { ScenePart } from "../scene/drapeScene.js";

/** A scene affords this many figures in full cloth. Each one past that takes a share of a place, down to the least. */
const MOST_NEAR = 10;
const SHARE_OF_FAR = 0.1;
const LEAST_NEAR = 5;

/** One garment. */
export interface Member {
  /** Its wearer, whose garments are all near or all far. */
  readonly figure: object;
  /** Its size on screen; 0 while it wants no place. */
  readonly claim: number;
  hasPlace: boolean;
}

/** Gives full cloth to the figures that are largest on screen. */
export class Crowd implements ScenePart {
  /** Those of one figure are next to each other. */
  private readonly members: Member[] = [];
  private joined = 0;

  /** Returns a number that no other member has had, by which they take turns. */
  add(member: Member): number {
    const { members } = this;
    members.splice(members.findIndex(({ figure }) => figure === member.figure) >>> 0, 0, member);
    return this.joined++;
  }

  remove(member: Member): void {
    this.members.splice(this.members.indexOf(member), 1);
  }

  endFrame(): void {
    const { members } = this;
    let figures = 0;
    for (let i = 0, last; i < members.length; i++) {
      if (members[i].claim === 0 || members[i].figure === last) continue;
      last = members[i].figure;
      figures++;
    }
    const isCrowded = figures > MOST_NEAR;
    for (let i = 0; i < members.length; i++) members[i].hasPlace = !isCrowded;
    const places = isCrowded ? Math.max(LEAST_NEAR, MOST_NEAR - SHARE_OF_FAR * (figures - MOST_NEAR)) : 0;
    for (let place = 0; place < places; place++) {
      let largest: Member | undefined;
      for (let i = 0; i < members.length; i++)
        if (!members[i].hasPlace && (!largest || members[i].claim > largest.claim)) largest = members[i];
      for (let i = 0; i < members.length; i++) if (members[i].figure === largest?.figure) members[i].hasPlace = true;
    }
  }
}
