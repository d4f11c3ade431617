// Published garments on published bodies, measured by the judge in ../shared.
import * as drape from "babylon-drape";
import { BODIES, GARMENTS, openFittingRoom } from "../../support/fittingRoom.js";
import { isLong } from "../../support/long.js";
import { testWithShared } from "../../support/shared.js";

const SHORT = { superhero: [["dress.obj", true]], sophia: [["tunic", false]] };
const ALL = Object.keys(GARMENTS).flatMap((name) => [false, true].map((withFrom) => [name, withFrom]));

for (const body of Object.keys(isLong ? BODIES : SHORT)) {
  testWithShared(
    `garments fit the ${body}, with no skin through them at rest or in a walk`,
    async () => {
      const room = await openFittingRoom(drape);
      const figure = await room.body(body);
      const faults = [];
      for (const [name, withFrom] of isLong ? ALL : SHORT[body]) {
        const { rest, walk, creases, flips, reach } = await room.tryOn(figure, name, {
          withFrom,
          ...(!isLong && { phases: [0] }),
        });
        if (!(rest <= 0.005 && walk <= 0.02 && creases < 0.1 && flips === 0 && reach < 0.1))
          faults.push({ name, withFrom, rest, walk, creases, flips, reach });
      }
      room.scene.getEngine().dispose();
      expect(faults).toEqual([]);
    },
    1_800_000,
  );
}
