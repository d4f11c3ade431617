/** Gives one object other methods, and returns what undoes that. Undo in the reverse order. */
export function override<T extends object>(object: T, methods: Partial<T>): () => void {
  const before = Object.keys(methods).map((key) => [key, Object.getOwnPropertyDescriptor(object, key)] as const);
  Object.assign(object, methods);
  return () => {
    for (const [key, own] of before) {
      if (own) Object.defineProperty(object, key, own);
      else Reflect.deleteProperty(object, key);
    }
  };
}
