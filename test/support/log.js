// Collects the warnings and errors that Babylon's Logger is given during each test.
import { Logger } from "@babylonjs/core/Misc/logger.js";

export const logged = [];

beforeEach(() => {
  logged.length = 0;
  Logger.Warn = Logger.Error = (message) => logged.push(String(message));
});
