import { Gallery } from "./host/gallery.js";
import { byId, Panel } from "./host/panel.js";
import { samples } from "./samples/index.js";

function start(): void {
  const gallery = new Gallery(byId("view") as HTMLCanvasElement, samples);
  Object.assign(window, { gallery }); // for the console and the browser tests

  const showFromUrl = (): void => gallery.show(location.hash.slice(1));
  addEventListener("hashchange", showFromUrl);
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => {
    event.preventDefault();
    const file = event.dataTransfer?.files[0];
    if (!file) return;
    if (location.hash !== "#model") history.pushState(null, "", "#model");
    gallery.show("model", file);
  });

  showFromUrl();
  // With ?manual, time passes only through gallery.advance() and gallery.drawAsync().
  if (!new URLSearchParams(location.search).has("manual")) gallery.run();
}

try {
  start();
} catch (error) {
  new Panel().complain("The gallery did not start.", error);
}
