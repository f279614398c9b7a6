"""A short dictionary for the 2019 extract with the survey design, which comes without one.

The codes and answers are IBGE's; the questions are shortened.
"""

from prescreen_pns.dictionary import Variable

_REGIONS = {
    11: "Rondônia|Acre|Amazonas|Roraima|Pará|Amapá|Tocantins",
    21: "Maranhão|Piauí|Ceará|Rio Grande do Norte|Paraíba|Pernambuco|Alagoas|Sergipe|Bahia",
    31: "Minas Gerais|Espírito Santo|Rio de Janeiro",
    35: "São Paulo",
    41: "Paraná|Santa Catarina|Rio Grande do Sul",
    50: "Mato Grosso do Sul|Mato Grosso|Goiás|Distrito Federal",
}
_YES_NO = "Sim|Não"
_DAYS = "Nenhum dia|Menos da metade dos dias|Mais da metade dos dias|Quase todos dias"

# Each question's answers have the codes 1, 2, 3, ...
_QUESTIONS = {
    "C006": ("Sexo", "Homem|Mulher"),
    "C009": ("Cor ou raça", "Branca|Preta|Amarela|Parda|Indígena"),
    "N001": ("Como avalia a sua saúde", "Muito boa|Boa|Regular|Ruim|Muito ruim"),
    "N010": ("Problemas no sono", _DAYS),
    "N011": ("Cansaço ou falta de energia", _DAYS),
    "N012": ("Pouco interesse ou prazer", _DAYS),
    "N013": ("Problemas para se concentrar", _DAYS),
    "N014": ("Problemas na alimentação", _DAYS),
    "N015": ("Lentidão ou agitação", _DAYS),
    "N016": ("Sentiu-se deprimido(a)", _DAYS),
    "N017": ("Sentiu-se mal consigo mesmo(a)", _DAYS),
    "N018": ("Pensou em se ferir ou que seria melhor estar morto(a)", _DAYS),
    "Q00201": ("Diagnóstico de hipertensão", _YES_NO),
    "Q00202": ("Hipertensão apenas na gravidez", _YES_NO),
    "Q092": ("Diagnóstico de depressão", _YES_NO),
    "V00201": ("Em doze meses, alguém te ofendeu ou humilhou na frente de outros", _YES_NO),
    "V00202": ("Em doze meses, alguém gritou com você ou te xingou", _YES_NO),
    "V00203": ("Em doze meses, alguém te ameaçou ou expôs por redes sociais ou celular", _YES_NO),
    "V00204": ("Em doze meses, alguém ameaçou ferir uma pessoa importante para você", _YES_NO),
    "V00205": ("Em doze meses, alguém destruiu alguma coisa sua de propósito", _YES_NO),
    "V01401": ("Em doze meses, alguém te deu um tapa", _YES_NO),
    "V01402": ("Em doze meses, alguém te empurrou ou jogou algo em você", _YES_NO),
    "V01403": ("Em doze meses, alguém te deu um soco, chutou ou arrastou", _YES_NO),
    "V01404": ("Em doze meses, alguém tentou te estrangular, asfixiar ou queimar", _YES_NO),
    "V01405": ("Em doze meses, alguém te ameaçou ou feriu com uma arma", _YES_NO),
    "V02701": ("Em doze meses, alguém tocou o seu corpo contra sua vontade", _YES_NO),
    "V02702": ("Em doze meses, alguém te ameaçou ou forçou a ter relações sexuais", _YES_NO),
    "V006": (
        "Principal agressor",
        "Cônjuge ou companheiro(a)|Ex-cônjuge ou ex-companheiro(a)|Parceiro(a) ou namorado(a)"
        "|Pai, mãe, padrasto ou madrasta|Filho(a), enteado(a)|Irmão(ã)|Outro parente"
        "|Amigo(a), colega ou vizinho(a)|Empregado(a)|Patrão/patroa/chefe|Pessoa desconhecida"
        "|Policial|Outro",
    ),
    "Y008": (
        "Orientação sexual",
        "Heterossexual|Bissexual|Homossexual|Outra orientação|Não sabe|Recusou-se a responder",
    ),
    "VDD004A": (
        "Nível de instrução",
        "Sem instrução|Fundamental incompleto|Fundamental completo|Médio incompleto"
        "|Médio completo|Superior incompleto|Superior completo",
    ),
}

# The extract's own columns, each with the IBGE variable that it is made from.
_DERIVED = {
    "ano": "V0020",
    "selecionado": "M001",
    "peso_dom": "V0028",
    "peso_sel": "V0029",
    "peso_sel_cal": "V00291",
    "proj_dom": "V00292",
    "regiao": "V0001",
    "idade": "C008",
    "sexo": "C006",
    "raca_cor": "C009",
    "autoaval": "N001",
    "saude_boa": "N001",
    "saude_ruim": "N001",
    "depr_diag": "Q092",
    "orient_sexual": "Y008",
    "renda_dom": "VDF002",
    "rdpc": "VDF003",
}


def _numbered(answers: str, first: int = 1) -> dict[int, str]:
    return dict(enumerate(answers.split("|"), first))


def _question(name: str, label: str, answers: str) -> Variable:
    numbered = _numbered(answers)
    return Variable(name, label, numbered | {9 if len(numbered) < 9 else 99: "Ignorado"})


_STATES = {
    code: state
    for first, states in _REGIONS.items()
    for code, state in _numbered(states, first).items()
}
_OTHERS = (
    Variable("V0001", "Unidade da Federação", _STATES),
    Variable("C008", "Idade"),
    Variable("Q003", "Idade no primeiro diagnóstico de hipertensão", {99: "Ignorado"}),
    Variable("VDF002", "Rendimento domiciliar"),
    Variable("VDF003", "Rendimento domiciliar per capita"),
)

DICTIONARY = (
    {name: _question(name, *question) for name, question in _QUESTIONS.items()}
    | {variable.origin: variable for variable in _OTHERS}
    | {name: Variable(origin) for name, origin in _DERIVED.items()}
)
