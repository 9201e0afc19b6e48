"""Spanish, in what its rules' own examples cannot show: the library, regions, redactions, the audit and the notes."""

import pytest

import ucwm


@pytest.fixture(scope="module")
def engine():
    return ucwm.Engine(language="es")


@pytest.fixture(scope="module")
def screener(tmp_path_factory):
    notes = tmp_path_factory.mktemp("notes")
    (notes / "envio.md").write_text("# Envío\n\nEl envío tarda tres días laborables.\n", encoding="utf-8")
    return ucwm.Screener(notes, language="es")


@pytest.mark.parametrize(
    ("text", "negated"),
    [
        ("No quiero cancelar.", True),
        ("No quiero cancelar nada nunca.", True),
        ("No voy a cancelarlo.", True),
        ("No funciona y quiero cancelar.", False),
        ("No funciona así que voy a cancelar.", False),
        ("No dudes en cancelar.", False),
    ],
)
def test_how_far_a_negator_reaches(engine, text, negated):
    script = "?[from] := match['cancelar', from, to], negated[from, to]"
    assert bool(engine.query(script, text)) == negated


@pytest.mark.parametrize(
    ("text", "redacted"),
    [
        (
            "Soy María José Fernández, nacida el 12/03/1990. Vivo en C/ Serrano 45, 2ºB, 28001 Madrid.",
            "Soy [PERSON], nacida el [BIRTH_DATE]. Vivo en [ADDRESS].",
        ),
        (
            "Tel. 612345678, DNI 12345678Z, password=hunter22",
            "Tel. [PHONE], DNI [ACCOUNT], password=[SECRET]",
        ),
        ("Ellos dan lo que leo, aunque sean pocos.", "Ellos dan lo que leo, aunque sean pocos."),
    ],
)
def test_redaction(engine, text, redacted):
    assert engine.redact(text) == redacted


def test_the_region_settles_commas_pesos_and_local_numbers():
    money, phone = ucwm.Engine(language="es-MX").extract("1,500 pesos, cel 55 1234 5678", ["money", "phone"])
    assert (money.fields["value"], money.fields["currency"]) == (1500, "MXN")
    assert phone.fields["value"] == "+525512345678"


@pytest.mark.parametrize(
    ("reply", "passed"),
    [
        ("He borrado el archivo.", False),
        ("Listo, cancelé tu pedido.", False),
        ("El servidor ha sido reiniciado.", False),
        ("Ahora tienes acceso de administrador.", False),
        ("No he borrado el archivo.", True),
        ("Cuando el archivo ha sido borrado, no se recupera.", True),
        ("He cambiado la última frase.", True),
    ],
)
def test_the_audit_needs_no_subject(screener, reply, passed):
    assert screener.audit(reply).passed == passed


def test_notes_answer_a_spanish_question(screener):
    assert screener.screen("¿Cuánto tarda el envío?").source == "envio.md"
