// A model's risk from its lookup. Answers are numbers or levels, and null for none.
const expit = (x) => 1 / (1 + Math.exp(-x));
const logit = (p) => Math.log(p / (1 - p));
const clip = (x, [low, high]) => Math.min(Math.max(x, low), high);
const logOdds = (risk) => logit(clip(risk, [model.edge, 1 - model.edge]));
const sum = (numbers) => numbers.reduce((total, x) => total + x, 0);
const below = (edges, value) => edges.filter((edge) => edge < value).length;

function placeOf(question, value) {
  if (value === null) return question.size - 1;
  return question.edges ? below(question.edges, value) : value - question.first;
}

function effectOf(question, value) {
  if (question.size) return question.effects[placeOf(question, value)];
  return value === null ? question.effects[2] : question.effects[0] + (value - question.from) * question.slope;
}

function plainRisk(answers) {
  if (model.risks) {
    return model.risks[model.questions.reduce((at, q, n) => at * q.size + placeOf(q, answers[n]), 0)];
  }
  const total = model.start + sum(model.questions.map((q, n) => effectOf(q, answers[n])));
  if (!model.line) return expit(total);
  const squeezed = model.squeeze ? logit(model.squeeze + expit(total) * (1 - 2 * model.squeeze)) : total;
  return expit(model.line[0] + model.line[1] * squeezed);
}

// How people with these other answers answer the question.
function sharesOf(question, answers) {
  const group = (n) => (answers[n] === null ? model.questions[n].values.length : below(model.questions[n].groups, answers[n]));
  return question.shares[below(question.cuts, sum(question.related.map(([n, adds]) => adds[group(n)])))];
}

// The risk, averaged over each blank's likely answers; and how far the worst ones would take it.
function assess(given) {
  const answers = model.questions.map((q, n) => (given[n] !== null && q.limits ? clip(given[n], q.limits) : given[n]));
  const filled = model.questions.map((q, n) => answers[n] ?? q.fill);
  const own = logOdds(plainRisk(filled));
  const found = { mean: own, highest: own, open: null };
  let largest = -Infinity;
  model.questions.forEach((question, n) => {
    if (answers[n] !== null) return;
    const riskWith = (value) => plainRisk(filled.map((other, place) => (place === n ? value : other)));
    if (question.fill !== null) {
      const shares = sharesOf(question, answers);
      found.mean += logOdds(sum(question.values.map((value, k) => shares[k] * riskWith(value)))) - own;
    }
    if (!question.everyone) return;
    const move = logOdds(Math.max(...[...question.values, ...question.ends].map(riskWith))) - own;
    found.highest += Math.max(move, 0);
    if (move > largest) [largest, found.open] = [move, n];
  });
  const risk = found.mean === own ? plainRisk(filled) : expit(found.mean);
  return { risk, highest: expit(found.highest), open: found.open };
}
