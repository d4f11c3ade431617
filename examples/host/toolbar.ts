// The buttons in the page's header. The Inspector and the exporter are large, so each is fetched at its first use.
import type { Gallery } from "./gallery.js";
import { byId, element } from "./panel.js";

/** With less, the source would leave the scene too little room. */
const WIDTH_FOR_SOURCE = 1200;

function onClick(gallery: Gallery, id: string, failure: string, action: () => Promise<void>): void {
  const button = byId(id) as HTMLButtonElement;
  button.onclick = async () => {
    button.disabled = true;
    await action().catch((error) => gallery.panel.complain(failure, error));
    button.disabled = false;
  };
}

function press(id: string, bodyClass: string, isOn: boolean): void {
  byId(id).ariaPressed = String(document.body.classList.toggle(bodyClass, isOn));
}

export function connectToolbar(gallery: Gallery): void {
  press("show-source", "with-source", innerWidth >= WIDTH_FOR_SOURCE);
  byId("show-source").onclick = () => press("show-source", "with-source", byId("show-source").ariaPressed !== "true");

  let inspector: { dispose(): unknown } | undefined;
  onClick(gallery, "inspect", "The Inspector did not open.", async () => {
    if (inspector) return void (await inspector.dispose());
    const { showDrapeInspector } = await import("babylon-drape/inspector");
    const options = { containerElement: byId("stage"), themeMode: "dark", disableTeachingMoments: true } as const;
    gallery.watchWork();
    const token = (inspector = await showDrapeInspector(gallery.scene!, options));
    press("inspect", "inspecting", true);
    token.onDisposed.addOnce(() => {
      inspector = undefined;
      press("inspect", "inspecting", false);
    });
  });

  addEventListener("drapesave", (event) =>
    gallery.work?.markSaved((event as CustomEvent<string>).detail === "application/json" ? "json" : "glb"),
  );

  onClick(gallery, "download", "The scene could not be exported.", async () => {
    const { exportDrapeGlbAsync } = await import("babylon-drape/gltf");
    await gallery.searched; // a file that brings Behaviors is not searched again
    const { work } = gallery;
    const download = `${gallery.name}.glb`,
      href = URL.createObjectURL(await exportDrapeGlbAsync(gallery.scene!));
    element("a", { href, download }).click();
    work?.markSaved("glb");
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  });
}

export const isInspecting = (): boolean => document.body.classList.contains("inspecting");
