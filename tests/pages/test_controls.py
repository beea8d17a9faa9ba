from streamlit.testing.v1 import AppTest


def counter():
    import streamlit as st

    from pages.parts.widgets.controls import bound, number_input

    kept = st.session_state["kept"]

    def store(count):
        if kept.pop("is_overtaken", False):
            st.stop()
        kept["count"] = min(count, 50)

    st.text(kept["count"])
    number_input("Count", 1, 100, **bound("count", kept["count"], store))


def started(**kept):
    app = AppTest.from_function(counter, default_timeout=120)
    app.session_state["kept"] = kept
    return app.run()


def shown(app):
    assert not app.exception
    return app.text[0].value, app.number_input[0].value


def test_a_change_is_stored_though_a_newer_run_stopped_its_callback():
    app = started(count=9, is_overtaken=True)
    app.number_input[0].set_value(2).run()
    assert shown(app.run()) == ("2", 2)


def test_a_control_shows_the_value_in_use_and_is_replaced_only_for_one_that_was_not_typed():
    app = started(count=9)
    key = app.number_input[0].key
    assert shown(app.number_input[0].set_value(2).run()) == ("2", 2) and app.number_input[0].key == key
    assert shown(app.number_input[0].set_value(70).run()) == ("50", 50)
    app.session_state["kept"]["count"] = 500
    assert shown(app.run()) == ("500", 500)
