import { createContext, useContext, useEffect, useReducer, useRef } from "react";
import type { Session } from "../editing/session.js";

export const SessionContext = createContext<Session | undefined>(undefined);

export const useSession = (): Session => useContext(SessionContext)!;

/** Short lists are compared item by item. A painted one is replaced whole when it changes. */
function isSame(a: unknown, b: unknown): boolean {
  return (
    Object.is(a, b) ||
    (Array.isArray(a) &&
      Array.isArray(b) &&
      a.length === b.length &&
      a.length < 1000 &&
      a.every((item, i) => isSame(item, b[i])))
  );
}

/** What `read` gives now. The component renders again when that changes, whether in a panel or in code. */
export function useLive<T>(read: () => T): T {
  const { editor } = useSession();
  const [, render] = useReducer((count: number) => count + 1, 0);
  const value = read();
  const latest = useRef({ read, value });
  latest.current = { read, value };
  useEffect(() => {
    const observer = editor.onChangedObservable.add(
      () => isSame(latest.current.read(), latest.current.value) || render(),
    );
    return () => observer.remove(true);
  }, [editor]);
  return value;
}
