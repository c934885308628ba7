// Small operations on numbers, lists and functions.

/**
 * @param {number} value
 * @param {number} least
 * @param {number} most
 */
export function clamp(value, least, most) {
  return Math.min(most, Math.max(least, value));
}

/**
 * The first value of each key.
 * @template T
 * @param {T[]} values
 * @param {(value: T) => unknown} keyOf
 */
export function distinct(values, keyOf) {
  return [...Map.groupBy(values, keyOf).values()].map(([first]) => first);
}

/**
 * @template K, V
 * @param {(key: K) => V} compute
 * @returns {(key: K) => V}
 */
export function memoised(compute) {
  const known = new Map();
  return (key) => kept(known, key, compute);
}

/**
 * The value under `key`, computed if need be. A promise that fails is not kept.
 * @template K, V
 * @param {Map<K, unknown>} known
 * @param {K} key
 * @param {(key: K) => V} compute
 */
export function kept(known, key, compute) {
  if (!known.has(key)) {
    const value = compute(key);
    known.set(key, value);
    if (value instanceof Promise) value.catch(() => known.delete(key));
  }
  return /** @type {V} */ (known.get(key));
}

/**
 * @template V
 * @param {() => V} compute
 * @returns {() => V}
 */
export function once(compute) {
  return memoised(compute).bind(null, null);
}
