import { droppedFilesAsync } from "./host/droppedFiles.js";
import { Gallery } from "./host/gallery.js";
import { byId, Panel } from "./host/panel.js";
import { connectToolbar } from "./host/toolbar.js";
import { samples } from "./samples/index.js";

function acceptDrops(gallery: Gallery): void {
  const showTarget = (isShown: boolean): void => void document.body.classList.toggle("dropping", isShown);
  const hasFiles = ({ dataTransfer }: DragEvent): boolean => dataTransfer?.types.includes("Files") ?? false;
  addEventListener("dragover", (event) => hasFiles(event) && (event.preventDefault(), showTarget(true)));
  addEventListener("dragleave", ({ relatedTarget }) => relatedTarget || showTarget(false));
  addEventListener("drop", (event) => {
    showTarget(false);
    if (!hasFiles(event)) return;
    event.preventDefault();
    gallery.open(droppedFilesAsync(event.dataTransfer!), event);
  });
}

function start(): void {
  const gallery = new Gallery(byId("view") as HTMLCanvasElement, samples);
  Object.assign(window, { gallery }); // for the console and the browser tests
  connectToolbar(gallery);
  acceptDrops(gallery);

  addEventListener("hashchange", () => {
    if (!gallery.show(location.hash.slice(1))) history.replaceState(null, "", `#${gallery.sample.id}`);
  });
  addEventListener("beforeunload", (event) => void (gallery.work?.exists && event.preventDefault()));
  gallery.show(location.hash.slice(1));
  // With ?manual, time passes only through gallery.advance() and gallery.drawAsync().
  if (!new URLSearchParams(location.search).has("manual")) gallery.run();
}

try {
  start();
} catch (error) {
  new Panel().complain("The gallery did not start.", error);
}
