"""What the Spark tests share."""

import os
import subprocess
from pathlib import Path

from adbc_driver_manager import NotSupportedError

from tests.support.java import spark_home
from tests.support.thrift_client import DEFAULT_USER

ENDLESS = "SELECT count(*) FROM range(0, 1000000000000000, 1, 8) WHERE id % 7 = 9"


def hold_jar(folder):
    """Builds Hold.java, and returns its jar."""
    programs = Path(os.environ["JAVA_HOME"], "bin")
    source, jar = Path(__file__).with_name("Hold.java"), folder / "hold.jar"
    compile_options = ("-proc:none", "-classpath", f"{spark_home()}/jars/*", "-d", folder)
    subprocess.run([programs / "javac", *compile_options, source], check=True)
    subprocess.run([programs / "jar", "cf", jar, "-C", folder, "Hold.class"], check=True)
    return jar


def latest_operation(gateway, text, user=DEFAULT_USER):
    """The console's page of the user's newest operation whose statement holds `text`."""
    rest = gateway.rest(user)
    newest, *_ = rest.get("console/operations", text=text[:100], user=user)["items"]
    return rest.get(f"console/operations/{newest['id']}")


def prepare(connection, sql):
    """The number of an ADBC statement's parameters, and its columns' types if they are known."""
    with connection.cursor() as cursor:
        parameters = cursor.adbc_prepare(sql)
        try:
            columns = cursor.adbc_execute_schema(sql)
        except NotSupportedError:
            columns = []
    return len(parameters or []), {column.name: str(column.type) for column in columns}


def first_answer(gateway, configuration=None, sql="SELECT 1"):
    with gateway.thrift() as client:
        return client.open_session(configuration).query(sql)
