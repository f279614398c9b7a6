const form = document.querySelector("form");
const fields = [...form.querySelectorAll("input, select")];
const percent = (share) => `${(100 * share).toFixed(1)}%`;

// The answer as a number or a level, or null for none.
function answerIn(field, n) {
  const value = Number(field.value);
  return field.value === "" || (field.tagName === "INPUT" && model.fields[n].missing.includes(value)) ? null : value;
}

function meets(test, answer) {
  const among = (answers) => answers.map(Number).includes(answer);
  const within = answer >= (test.min ?? answer) && answer <= (test.max ?? answer);
  return answer !== null && within && (!test.is || among(test.is)) && !among(test.not ?? []);
}

// What the model alone says: its risk or null, the verdict, a headline and advice.
function verdictOn(given) {
  const wrong = fields.find((field, n) => field.validity.badInput || (given[n] !== null && !field.validity.valid));
  if (wrong) return [null, "not scored", "Not scored", `${wrong.labels[0].textContent}: ${wrong.validationMessage}`];
  const answers = model.questions.map((question, n) => given[n] ?? question.blank);
  if (model.questions.filter((question, n) => answers[n] !== question.blank).length < model.needs) {
    return [null, "not scored", "Not scored", `Answer at least ${model.needs} of the first ${answers.length} questions.`];
  }
  const { risk, highest, open } = assess(answers);
  const cut = `the cut of ${percent(model.cut)}, which finds ${model.finds} of cases.`;
  if (risk >= model.cut) return [risk, "yes", `Risk ${percent(risk)}`, `Interview: at or above ${cut}`];
  if (open === null || highest < model.cut) return [risk, "no", `Risk ${percent(risk)}`, `Below ${cut}`];
  return [risk, "incomplete", "Incomplete", `A missing answer could call for an interview. Ask: ${model.fields[open].label}`];
}

function update() {
  const given = fields.map(answerIn);
  let [risk, verdict, headline, advice] = verdictOn(given);
  const urgent = model.alerts.some((alert) => alert.every((test) => meets(test, given[test.field])));
  const couldMeet = (test) => given[test.field] === null || meets(test, given[test.field]);
  const unasked = model.alerts.find((alert) => alert.every(couldMeet))?.find((test) => given[test.field] === null);
  if (urgent) {
    [verdict, headline, advice] = ["yes", "Interview first", "This answer calls for an interview, whatever the risk."];
  } else if (unasked && verdict === "no") {
    advice += ` Not asked yet: ${model.fields[unasked.field].label}`;
  }
  const output = form.querySelector("output");
  Object.assign(output.dataset, { risk: risk ?? "", interview: verdict });
  output.className = ["yes", "incomplete"].includes(verdict) ? "raised" : "";
  document.getElementById("urgent").hidden = !urgent;
  document.getElementById("risk").textContent = headline;
  document.getElementById("advice").textContent = advice;
}

form.addEventListener("input", update);
form.addEventListener("reset", () => setTimeout(update));
form.addEventListener("submit", (event) => event.preventDefault());
update();
