document.addEventListener("input", ({ target }) => {
  if (target.name === "view") document.body.dataset.view = target.value;
  else target.parentElement.style.setProperty("--divide", `${target.value / 10}%`);
});
