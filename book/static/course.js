// The theme labels two buttons with words other than their own, which defeats voice control.
document.addEventListener("DOMContentLoaded", () => {
  document.querySelector(".search-button-field").removeAttribute("aria-label");
  const mode = document.querySelector(".theme-switch-button");
  mode.removeAttribute("aria-label");
  mode.insertAdjacentHTML("afterbegin", '<span class="visually-hidden">Colour mode: </span>');
  mode.dataset.bsTitle = "Colour mode";
  // The course's title would otherwise lie in no landmark.
  document.querySelector(".navbar-brand").parentElement.role = "banner";
  // The theme's spare header would be a second banner. It must stay, to be measured on a resize.
  const spare = document.querySelector("#pst-header");
  spare.replaceChildren();
  spare.hidden = true;
});

// Two things that a browser refuses to do for a site opened from disk.
if (location.protocol === "file:") {
  // Search would fetch each page that it finds, to quote it.
  DOCUMENTATION_OPTIONS.SHOW_SEARCH_SUMMARY = false;

  // A download link would show the notebook's JSON. A script may be loaded, though, so the
  // build puts one beside each notebook, which hands its text to saveNotebook.
  window.saveNotebook = (name, text) => {
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([text], { type: "application/x-ipynb+json" }));
    link.download = name;
    link.click();
  };
  document.addEventListener("click", event => {
    const link = event.target.closest(".dp-page-links a[download]");
    if (!link) return;
    event.preventDefault();
    const script = document.createElement("script");
    script.src = `${link.href}.js`;
    document.head.append(script);
  });
}
