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
    const id = gallery.sample.opensFiles ? gallery.sample.id : "model";
    if (location.hash !== `#${id}`) history.pushState(null, "", `#${id}`);
    gallery.show(id, [...event.dataTransfer!.files]);
  });
}

function start(): void {
  const gallery = new Gallery(byId("view") as HTMLCanvasElement, samples);
  Object.assign(window, { gallery }); // for the console and the browser tests
  connectToolbar(gallery);
  acceptDrops(gallery);

  const showFromUrl = (): void => gallery.show(location.hash.slice(1));
  addEventListener("hashchange", showFromUrl);
  showFromUrl();
  // With ?manual, time passes only through gallery.advance() and gallery.drawAsync().
  if (!new URLSearchParams(location.search).has("manual")) gallery.run();
}

try {
  start();
} catch (error) {
  new Panel().complain("The gallery did not start.", error);
}
