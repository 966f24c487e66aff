/** Gives `target` a property that is made when it is first read, and is an ordinary one from then on. */
export function defineLazily<T extends object, K extends string, V>(
  target: T,
  key: K,
  make: () => V,
): T & Record<K, V> {
  const set = (value: V) => {
    Object.defineProperty(target, key, { value, writable: true });
    return value;
  };
  const lazy = { get: () => set(make()), set, enumerable: true, configurable: true };
  return Object.defineProperty(target, key, lazy) as T & Record<K, V>;
}
