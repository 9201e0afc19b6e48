import pytest

from ucwm.claims.names import curies_in, new_id, source_of


@pytest.mark.parametrize(
    ("prose", "curies"),
    [
        ("An ex:Foo, (GO:0008150) and my_ns-2:a.b/c.", ["ex:Foo", "GO:0008150", "my_ns-2:a.b/c"]),
        ("ex:a,ex:b/ex:c's ex:d--ex:e... _ex:f_ ex:g: **ex:h**", [f"ex:{c}" for c in "abcdefgh"]),
        ("ex:Foo and EX:foo and ex:Foo", ["ex:Foo", "EX:foo"]),
        ("见ex:Größe", ["ex:Größe"]),
        ("Note: at 12:30, 3a:b, ex:_x, a:b:c, std::vector", []),
        ("https://example.org/a:b?q=ex:c www.example.org/ex:d mailto:a@example.org", []),
        ("doi:10.1000/a DOI:10.1000/b 10.1000/ex:c", []),
        ("localhost:8080 db-1.example.org:5432 api.my-host:80 10.0.0.1:80", []),
        pytest.param(f"{new_id('claim')} and {new_id('term')}", [], id="our own ids"),
        ("`ex:A` ``ex:B ` ex:C`` ex:D `ex:E", ["ex:D", "ex:E"]),
    ],
)
def test_curies_in_prose(prose, curies):
    assert curies_in(prose) == curies


@pytest.mark.parametrize(
    ("uri", "source"),
    [
        ("HTTPS://me:pw@Docs.Example.org:8443/A", "docs.example.org"),
        ("https://example.org./a", "example.org"),
        ("http://[::1]:80/", "::1"),
        ("DOI:10.1000/ABC", "doi:10.1000/abc"),
        *(
            (written, "doi:10.1000/a(1)")
            for written in (
                "https://doi.org/10.1000/A(1)",
                "http://DX.doi.org/10.1000%2Fa%281%29?via=x#top",
                "doi:https://doi.org/10.1000/a(1)/",
                "urn:doi:10.1000/a(1)",
                "info:doi/10.1000/a(1)",
            )
        ),
        ("https://doi.org/help", "doi.org"),
        ("https://notdoi.org/10.1000/a", "notdoi.org"),
        ("file:///srv/Log.txt", "file:///srv/log.txt"),
        *(
            (bad, None)
            for bad in (
                "example.org",
                "https://",
                "https:///a",
                "https://a b",
                "http://a:port",
                "doi:",
                "http://[",
            )
        ),
    ],
)
def test_the_source_of_evidence(uri, source):
    assert source_of(uri) == source
