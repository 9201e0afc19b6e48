import pytest

from tests.text.tables import read

FOREIGN = """\
Meine Karte wurde nicht geliefert
Wie spät ist es?
Wo ist der Bahnhof?
Je n'ai pas reçu ma carte.
Quelle est la capitale de la France ?
Mi tarjeta no ha llegado
¿Dónde está mi pedido?
Quiero cancelar mi cuenta
Non ho ricevuto la mia carta
Meu cartão ainda não chegou
Mijn kaart is niet aangekomen
Jag har inte fått mitt kort
Nie dostałem mojej karty
Kartım hâlâ gelmedi
Kartu saya belum sampai
Tôi chưa nhận được thẻ
mera card abhi tak nahi aaya
Моя карта не пришла
Η κάρτα μου δεν ήρθε
لم تصل بطاقتي بعد
मेरा कार्ड नहीं आया
我的卡还没有到。
カードが届いていません
카드가 아직 안 왔어요
Nire txartela oraindik ez zaidala iritsi esan nizun"""

ENGLISH = """\
ok
thx
Hi there
crad not wroking plz hlep
i dont no wat u mean lol
Xavi Hernández Creus
Ludwig van Beethoven
José de la Cruz
Rio de Janeiro or Los Angeles?
i wnat to cancle
kubectl get pods
pip install numpy scipy sklearn matplotlib
del foo_bar[idx]; os.environ.pop(env_var)
for el in els: el.sort(key=len)
What does "je ne sais quoi" mean in this review of the film?
How do I say 你好 in Spanish?
A café au lait, please
Let α, β and γ be angles
x + y = z
die hard
no way
https://example.de/nicht/geliefert
MIT vs UCLA"""


def foreign(text, language="en"):
    return read(text, "", wanted=["foreign_sentence"], language=language).rows("foreign_sentence")


@pytest.mark.parametrize("text", FOREIGN.splitlines())
def test_another_language_is_noticed(text):
    assert foreign(text)


@pytest.mark.parametrize("text", ENGLISH.splitlines())
def test_names_typos_and_code_are_no_other_language(text):
    assert foreign(text) == []


def test_each_sentence_is_judged_alone_against_the_engines_language():
    text = "Where have you been? Mi tarjeta no ha llegado."
    assert (foreign(text), foreign(text, "es"), foreign(text, "xx")) == ([(5, 11)], [(0, 5)], [])
