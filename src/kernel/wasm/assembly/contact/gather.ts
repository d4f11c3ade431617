// Once a step: which parts of each collider the cloth may come near.
import * as layout from "../../clothLayout";
import { Cloth } from "../cloth/state";
import { reserve, setInt } from "../memory";
import { FAR } from "../spatial/tree";
import { add, addScaled, anyGreater, length, lower, scale, splat, sub, upper, zero } from "../vector";
import { clusterAt, clusterCount, Extent, SPEED_MARGIN, wholeExtent } from "./extents";
import { boundChunk, poseChunk } from "./collisionMesh";
import { LOOK_AHEAD } from "./probe";
import { clearCaches, CollisionPair, pairAt } from "./collisionPair";

/** Call after `measureExtents`. */
export function gatherColliders(cloth: Cloth, duration: f32): void {
  for (let k = 0; k < cloth.size(layout.LIST_COLLIDERS); k++) {
    const pair = pairAt(cloth, k),
      collider = pair.collider;
    pair.min = collider.min;
    pair.max = collider.max;
    pair.drift = collider.drift;
    pair.spread = collider.spread;
    if (!collider.isMesh) continue;
    if (pair.jumps != collider.jumps) clearCaches(pair, cloth.count);
    gatherChunks(cloth, pair, duration);
  }
}

function gatherChunks(cloth: Cloth, pair: CollisionPair, duration: f32): void {
  const collider = pair.collider,
    mesh = collider.mesh,
    now = collider.now,
    before = collider.before;
  const from = cloth.local(before.x, before.y, before.z),
    to = cloth.local(now.x, now.y, now.z);
  const margin = splat(cloth.setting(layout.SETTING_THICKNESS) + LOOK_AHEAD + SPEED_MARGIN * duration);
  const low = sub(lower(from, to), margin),
    high = add(upper(from, to), margin);
  let min = splat(FAR),
    max = splat(-FAR),
    minMove = min,
    maxMove = max;
  pair.chunks = reserve(pair.chunks, 4 * mesh.chunkCount);
  pair.chunkCount = 0;
  for (let c = 0; c < mesh.chunkCount; c++) {
    const chunk = mesh.chunk(c);
    if (mesh.boundedAt != mesh.version) boundChunk(mesh, chunk);
    if (!isNear(cloth, add(chunk.min, low), add(chunk.max, high), duration)) continue;
    poseChunk(mesh, chunk);
    // Now its true box is known.
    const chunkMin = collider.moving ? lower(chunk.minNow, chunk.minBefore) : chunk.minNow;
    const chunkMax = collider.moving ? upper(chunk.maxNow, chunk.maxBefore) : chunk.maxNow;
    if (!isNear(cloth, add(chunkMin, low), add(chunkMax, high), duration)) continue;
    setInt(pair.chunks, pair.chunkCount++, changetype<i32>(chunk));
    min = lower(min, chunkMin);
    max = upper(max, chunkMax);
    minMove = lower(minMove, chunk.minMove);
    maxMove = upper(maxMove, chunk.maxMove);
  }
  mesh.boundedAt = mesh.version;
  pair.min = min;
  pair.max = max;
  if (!collider.moving || pair.chunkCount == 0) return;
  pair.drift = add(sub(to, from), scale(add(minMove, maxMove), 0.5));
  pair.spread = 0.5 * length(sub(maxMove, minMove));
}

function isNear(cloth: Cloth, min: v128, max: v128, duration: f32): bool {
  if (!sweepsInto(wholeExtent(cloth), min, max, duration)) return false;
  for (let index = 0, count = clusterCount(cloth); index < count; index++)
    if (sweepsInto(clusterAt(cloth, index), min, max, duration)) return true;
  return false;
}


@inline function sweepsInto(extent: Extent, min: v128, max: v128, duration: f32): bool {
  const low = sub(addScaled(extent.min, lower(extent.minVelocity, zero()), duration), splat(extent.span));
  const high = add(addScaled(extent.max, upper(extent.maxVelocity, zero()), duration), splat(extent.span));
  return !anyGreater(upper(low, min), lower(high, max));
}
