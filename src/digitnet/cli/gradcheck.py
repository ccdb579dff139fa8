import click


@click.command()
def gradcheck() -> None:
    raise NotImplementedError
