for (const planner of document.querySelectorAll(".planner")) {
  // Each row: sensitivity, interviews, cases found, cases missed, interviews saved.
  const models = JSON.parse(planner.dataset.models);
  const [model, sensitivity, capacity] = planner.querySelectorAll("select, input");
  const rows = () => models[model.selectedIndex][1];
  const show = (row) => {
    const percent = (share) => `${Math.round(100 * share)}%`;
    const texts = [percent(row[0]), row[1], row[2], row[3], percent(row[4])];
    planner.querySelectorAll("output").forEach((output, n) => (output.textContent = texts[n]));
  };
  const bySensitivity = () => {
    const row = rows()[sensitivity.value - 1];
    capacity.value = row[1];
    show(row);
  };
  capacity.addEventListener("input", () => {
    const row = rows().findLast((r) => r[1] <= Number(capacity.value)) ?? [0, 0, 0, rows()[0][2] + rows()[0][3], 0];
    sensitivity.value = Math.round(100 * row[0]);
    show(row);
  });
  model.addEventListener("input", bySensitivity);
  sensitivity.addEventListener("input", bySensitivity);
  bySensitivity();
}
