const form = document.querySelector("form");
const fields = [...form.querySelectorAll("input, select")];
const expit = (x) => 1 / (1 + Math.exp(-x));

// The answer as a number or a level, or null for none.
function answerTo(question, field) {
  if (field.value === "") return question.blank;
  const value = Number(field.value);
  return field.tagName === "INPUT" && question.missing.includes(value) ? null : value;
}

function placeOf(question, value) {
  if (value === null) return question.size - 1;
  return question.edges ? question.edges.filter((edge) => edge < value).length : value - question.first;
}

function effectOf(question, value) {
  if (question.size) return question.effects[placeOf(question, value)];
  return value === null ? question.effects[1] : (value - question.from) * question.slope;
}

function riskOf(answers) {
  if (model.risks) {
    return model.risks[model.questions.reduce((at, q, n) => at * q.size + placeOf(q, answers[n]), 0)];
  }
  const sum = model.questions.reduce((total, q, n) => total + effectOf(q, answers[n]), model.start);
  if (!model.line) return expit(sum);
  const squeezed = model.squeeze + expit(sum) * (1 - 2 * model.squeeze);
  const logOdds = model.squeeze ? Math.log(squeezed / (1 - squeezed)) : sum;
  return expit(model.line[0] + model.line[1] * logOdds);
}

function show(risk, headline, advice) {
  const output = form.querySelector("output");
  output.dataset.risk = risk ?? "";
  output.className = risk !== null && risk >= model.cut ? "raised" : "";
  document.getElementById("risk").textContent = headline;
  document.getElementById("advice").textContent = advice;
}

function update() {
  const answers = model.questions.map((question, n) => answerTo(question, fields[n]));
  const wrong = fields.find((field, n) => field.validity.badInput || (answers[n] !== null && !field.validity.valid));
  if (wrong) return show(null, "Not scored", `${wrong.labels[0].textContent}: ${wrong.validationMessage}`);
  const weights = model.needs.weights.filter((_, n) => answers[n] !== null && answers[n] !== model.questions[n].blank);
  if (weights.length < model.needs.count) {
    return show(null, "Not scored", `Answer at least ${model.needs.count} of the ${answers.length} questions.`);
  }
  if (weights.reduce((sum, weight) => sum + weight, 0) < model.needs.weight) {
    return show(null, "Not scored", "The most telling questions are still unanswered.");
  }
  const risk = riskOf(answers);
  const side = risk >= model.cut ? "Interview: at or above" : "Below";
  const percent = (share) => `${(100 * share).toFixed(1)}%`;
  show(risk, `Risk ${percent(risk)}`, `${side} the cut of ${percent(model.cut)}, which finds ${goal} of cases.`);
}

form.addEventListener("input", update);
form.addEventListener("reset", () => setTimeout(update));
form.addEventListener("submit", (event) => event.preventDefault());
update();
